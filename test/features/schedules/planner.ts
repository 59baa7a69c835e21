import { isNotNull } from 'drizzle-orm';
import { outbox } from '../../../src/core/store/common-schema.ts';
import { createSchedule } from '../../../src/features/schedules/calendar.ts';
import { firingsOf } from '../../../src/features/schedules/firings.ts';
import { newPlan } from '../../../src/features/schedules/plan.ts';
import { allSchedules, getSchedule } from '../../../src/features/schedules/schedules.ts';
import { replyIn } from '../../support/replies.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD } from '../../support/world.ts';

/** A jump of the clock makes the bot reconnect, and a press made in that gap would be lost. */
function resendOnReconnect(t, { sockets, unacknowledged }) {
  const known = new WeakSet(sockets);
  const watch = setInterval(() => {
    for (const socket of sockets) {
      if (known.has(socket)) continue;
      known.add(socket);
      for (const envelope of unacknowledged.values()) socket.send(JSON.stringify(envelope));
    }
  }, 5);
  t.after(() => clearInterval(watch));
}

/** A world whose schedules can be set up without a card, and commanded as in chat. */
export async function planner(t, options = {}) {
  const world = await createWorld(t, options);
  resendOnReconnect(t, world.slack);
  const states = ({ id }) =>
    firingsOf(world.client(), id, 100)
      .map(({ state, late }) => (late ? `${state} late` : state))
      .reverse();
  return {
    world,
    slack: world.slack,
    states,
    all: () => allSchedules(world.client()),
    row: ({ id }) => getSchedule(world.client(), id),
    reaches: (schedule, ...wanted) => until(`${wanted}`, () => `${states(schedule)}` === `${wanted}`),
    /** `place` is a Slack channel, or a person for their DM. */
    add(input, place = ACME, owner = LEAD) {
      const client = world.client();
      const channel = `slack:${place}`;
      const here: any = {
        channel,
        audience: place.startsWith('U') ? `private:${channel}` : 'team',
        clientFacing: false,
      };
      const by: any = { id: `slack:${owner}`, name: owner, outsider: false };
      const plan = newPlan(client, here, by, { name: 'report', prompt: 'Write the report.', ...input });
      return client.commit(() => createSchedule(client, plan));
    },
    async command(text, user = LEAD, channel = ACME) {
      // A result that is still on its way would be taken for the reply.
      const unsent = () => world.client().db.select().from(outbox).where(isNotNull(outbox.dueAt)).get();
      await until('earlier messages to arrive', () => !unsent());
      return replyIn(world.slack, channel, text, () => world.slack.command(user, channel, '/steward', text));
    },
  };
}
