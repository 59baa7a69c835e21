import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Priority } from '../../../src/core/runtime/priority.ts';
import { Throttle } from '../../../src/core/runtime/throttle.ts';
import { enqueueMessage, upsertMessage } from '../../../src/core/store/outbox.ts';
import { awaitingStep, resultKey } from '../../../src/core/store/runs.ts';
import { HOUR } from '../../../src/core/util/clock.ts';
import { newId } from '../../../src/core/util/ids.ts';
import { planner } from '../../features/schedules/planner.ts';
import { redisSkip, startRedis } from '../../support/redis.ts';
import { gate } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, STAFF, textIn } from '../../support/world.ts';

for (const queue of ['embedded', 'Redis']) {
  const options = { skip: queue === 'Redis' && redisSkip };
  test(`a person is answered while slow schedules fill their share (${queue})`, options, async (t) => {
    const redis = queue === 'Redis' ? await startRedis() : undefined;
    const { world, add } = await planner(t, { env: redis && { REDIS_URL: redis.url } });
    t.after(() => redis?.stop());
    const slow = gate();
    const at = new Date(world.clock.now() + HOUR).toISOString();
    for (let i = 0; i < 12; i++) add({ name: `report ${i}`, at });
    world.model.respond = (body) =>
      textIn(body).includes('Write the report') ? slow.passed.then(() => ({ text: 'A report' })) : { text: 'For you' };
    world.clock.advance(HOUR);
    await until('all to wait', () => awaitingStep(world.client()).size === 12 && world.requests().length >= 6);
    world.slack.mention(STAFF, ACME, 'hello');
    await world.sees('For you');
    assert.equal(world.requests().length, 7);
    slow.open();
    await until('every report', () => world.shown('A report').length === 12);
  });
}

test('a run under way goes before messages that came during its step', async (t) => {
  const world = await createWorld(t, { acme: { limits: { parallel_conversations: 1 } } });
  const slow = gate();
  world.script(() => slow.passed.then(() => ({ calls: [['list_files', {}]] })));
  world.slack.mention(STAFF, ACME, 'job-a');
  await until('its first call', () => world.requests().length);
  for (const text of ['job-b', 'job-c']) world.slack.mention(STAFF, ACME, text);
  await until('the others to wait', () => awaitingStep(world.client()).size === 3);
  slow.open();
  await until('every call', () => world.requests().length === 4);
  const order = world.requests().map((body) =>
    textIn(body)
      .match(/job-\w/g)
      .at(-1),
  );
  assert.deepEqual(order, ['job-a', 'job-a', 'job-b', 'job-c']);
});

test("a reply goes before schedules' results that wait for the same chat", async (t) => {
  const world = await createWorld(t);
  const [client, place] = [world.client(), { channel: `slack:${ACME}` } as const];
  client.commit(() => {
    for (const text of ['result 1', 'result 2']) upsertMessage(client, resultKey(newId()), place, { text }, 'final');
    enqueueMessage(client, place, 'reply');
  });
  await world.sees('result 2');
  assert.deepEqual(
    world.slack.messages.map(({ text }) => text),
    ['reply', 'result 1', 'result 2'],
  );
});

test('endless work of a better rank starves nothing', () => {
  const demand = (conversation, scheduled, underWay) => ({ conversation, from: 0, scheduled, underWay });
  const ready = [
    demand('firing', true, false),
    demand('schedule', true, true),
    demand('message', false, false),
    demand('run 1', false, true),
    demand('run 2', false, true),
  ];
  const priority = new Priority();
  const picks = Array.from({ length: 12 }, () => priority.pick(ready).conversation);
  const runs = Array(4).fill(['run 1', 'run 2']).flat();
  assert.deepEqual(picks, [...runs, 'message', 'schedule', 'firing', 'run 1']);
});

test("a burst of timers is spread over turns, and another client's does not wait for its end", async () => {
  const throttle = new Throttle();
  const ran = [];
  for (const client of [...Array(20).fill('a'), 'b']) throttle.run(client, () => ran.push(client));
  assert.equal(ran.length, 4);
  await until('all to run', () => ran.length === 21);
  assert.equal(ran.indexOf('b'), 5);
});
