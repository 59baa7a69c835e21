import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { CrashJournal } from '../../../src/core/runtime/crash-journal.ts';
import { outbox, timers } from '../../../src/core/store/common-schema.ts';
import { enqueueMessage } from '../../../src/core/store/outbox.ts';
import { openRuns } from '../../../src/core/store/runs.ts';
import { setTimer } from '../../../src/core/store/timers.ts';
import { DAY, HOUR } from '../../../src/core/util/clock.ts';
import { sha256 } from '../../../src/core/util/ids.ts';
import { addFiring } from '../../../src/features/schedules/firings.ts';
import { planner } from '../../features/schedules/planner.ts';
import { scratch } from '../../support/scratch.ts';
import { never } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, OPERATOR, STAFF } from '../../support/world.ts';

/** What each life set aside. */
async function lives(...endings) {
  const { dir } = scratch();
  const printed = [];
  for (const ending of endings) {
    const args = ['--import', 'tsx', 'test/faults/guarded.ts', dir, ending];
    printed.push(await new Promise((done) => execFile(process.execPath, args, (_, stdout) => done(stdout.trim()))));
  }
  return printed;
}

test('a hang ends the process, and after a second fault only its cause is set aside, once', async () => {
  assert.deepEqual(await lives('hang', 'hang', 'none', 'none'), ['', '', 'culprit', '']);
  assert.deepEqual(await lives('reject', 'reject', 'none'), ['', '', 'culprit']);
});

test('ordinary kills set nothing aside, though a death in the same code four times does', async () => {
  const kills = ['killedWhileWaiting', ...Array(3).fill('killedWhileExecuting'), 'killedWhileWaiting'];
  assert.deepEqual(await lives(...kills, 'killedWhileExecuting', 'none'), [...Array(6).fill(''), 'culprit']);
});

test('a command that crashes the bot twice is set aside, people are told, and other work goes on', async (t) => {
  const env = { NODE_OPTIONS: '--import tsx --import ./test/faults/poison.ts' };
  const world = await createWorld(t, { env, start: false });
  const crashes = () => world.log.match(/^Error: poison/gm)?.length;
  world.model.respond = () => (crashes() === 2 ? { text: 'The whole story' } : never);
  await world.spawn();
  world.slack.mention(STAFF, GLOBEX, 'a story');
  await until('the model call', () => world.requests().length);
  world.slack.mention(STAFF, ACME, '!tools');
  await until('the first crash', () => crashes() === 1);
  await world.stop();
  // It may die before it connects, and this then resolves with the next start.
  const second = world.spawn();
  await until('the second crash', () => crashes() === 2);
  await world.stop();
  await Promise.all([second, world.spawn()]);
  assert.equal((await world.sees('I have set this aside')).channel, ACME);
  assert.match((await world.sees('the command tools')).text, new RegExp(`acme.*${STAFF}`));
  await world.sees('The whole story');
  assert.equal(crashes(), 2);
});

test('a step, a firing, a timer and a message are set aside too, and each place works afterwards', async (t) => {
  const { world, add, reaches } = await planner(t);
  world.script(() => never);
  const { ts: thread } = world.slack.mention(STAFF, ACME, 'the poison');
  await until('the model call', () => world.requests().length);
  const schedule = add({ every_minutes: 7 * 24 * 60 });
  await world.settle();

  const client = world.client();
  const later = world.clock.now() + HOUR;
  const keys = client.commit(() => {
    addFiring(client, schedule, { trigger: 'manual' });
    setTimer(client, 'purge', 'test', later);
    enqueueMessage(client, { channel: `slack:${ACME}` }, 'an unsendable text');
    const due = client.db
      .select()
      .from(timers)
      .all()
      .filter(({ key }) => /^(firing:|purge:test)/.test(key));
    for (const { key } of due) client.db.$client.prepare('update timers set at = ? where key = ?').run(later, key);
    const [{ key: message }] = client.db.update(outbox).set({ dueAt: later }).returning().all().slice(-1);
    return [...due.map(({ key }) => key), `send:${message}`, `step:${openRuns(client)[0].conversation}`];
  });
  await world.stop();
  const journal = new CrashJournal(world.home.dir);
  journal.open();
  for (const key of keys)
    journal.put({ id: sha256(`acme/${key}`).slice(0, 16), blame: 4, state: 'waiting', at: Date.now() });
  journal.close();
  world.clock.advance(HOUR);
  await world.start();

  assert.equal((await world.sees('I have set this aside')).thread, thread);
  await reaches(schedule, 'failed');
  await world.sees('I could not post a message here');
  await until('four notices', () => world.shown('and was set aside').length === 4);
  assert.ok(world.shown('and was set aside').every(({ channel }) => channel.endsWith(OPERATOR.slice(1))));
  assert.deepEqual(world.shown('an unsendable text'), []);
  const purge = world
    .client()
    .db.select()
    .from(timers)
    .all()
    .find(({ key }) => key === 'purge:test');
  assert.ok(purge.at >= later + DAY);
  const { request } = await world.ask('something else', { thread });
  assert.equal(request.messages.length, 1);
});
