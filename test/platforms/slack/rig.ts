import { createLog } from '../../../src/core/util/log.ts';
import { createSlackAdapter } from '../../../src/platforms/slack/adapter.ts';
import { startSlack } from '../../fakes/slack.ts';
import { testClock } from '../../support/clock.ts';
import { until } from '../../support/wait.ts';

/** The adapter between a fake Slack and a host that keeps everything in memory. */
export async function rig(t, { start = true, options = {} } = {}) {
  const clock = testClock();
  const slack = await startSlack({ now: clock.now });
  const [events, logs, channels] = [[], [], []];
  const state = new Map();
  const timers = new Map();
  const host = {
    accept: (event) => void (events.some(({ key }) => key === event.key) || events.push(event)),
    state,
    known: () => ({ channels: ['slack:C1', 'telegram:-1'], people: ['slack:U1', 'telegram:1'] }),
    activeThreads: (_channel, _since) => [],
    busy: () => false,
    commands: () => [],
    language: () => 'en',
    log: createLog('debug', { write: (line) => logs.push(line) }),
    clock: {
      now: clock.now,
      after(ms, action) {
        const cancel = clock.after(ms, () => timers.delete(cancel) && action());
        timers.set(cancel, ms);
        return () => timers.delete(cancel) && cancel();
      },
    },
  };
  const create = () => {
    const { botToken, appToken, apiUrl } = slack;
    channels.push(createSlackAdapter({ botToken, appToken, apiUrl, ...options }, host as any));
    return channels.at(-1);
  };
  const made = {
    ...{ slack, host, clock, events, logs, state, timers },
    channel: create(),
    /** Starts, and waits for the first check for missed messages. */
    async start() {
      const before = state.get('read-until');
      made.channel.start();
      await until('a connection', () => made.channel.health().ok && state.get('read-until') !== before);
    },
    async stop() {
      await made.channel.stop();
      await until('the socket to close', () => !slack.sockets.size);
      made.channel = create();
    },
    event: (text) => until(`an event with "${text}"`, () => events.find((event) => event.text?.includes(text))),
    acknowledged: () => until('every acknowledgement', () => !slack.unacknowledged.size),
    callsTo: (method) => slack.calls.filter((call) => call.method === method),
    /** Waits while hurrying the clock. */
    hurry: (what, probe) => until(what, () => probe() || void clock.advance(100)),
  };
  t.after(async () => {
    for (const channel of channels) await channel.stop();
    await slack.close();
  });
  if (start) await made.start();
  return made;
}
