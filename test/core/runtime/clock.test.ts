import assert from 'node:assert/strict';
import { test } from 'node:test';
import { GuardedClock } from '../../../src/core/store/guarded-clock.ts';
import { getState, setState } from '../../../src/core/store/state.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../src/core/util/clock.ts';
import { planner } from '../../features/schedules/planner.ts';
import { redisSkip, startRedis } from '../../support/redis.ts';
import { labels, recording } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, STAFF } from '../../support/world.ts';

const YEARS = 3000 * DAY;

/** Moves the clock as the machine's is moved: waits that are under way keep their length. */
function jumpable(world) {
  let offset = 0;
  const { now } = world.clock;
  world.clock.now = () => now() + offset;
  return (ms) => (offset += ms);
}

async function repaired(world) {
  await until('the repair', () => world.log.includes('the clock went back') && !world.bot.owner.registry.clock.setback);
  await world.settle();
}

for (const restarts of [false, true]) {
  test(`a clock that leaps years ahead and comes back${restarts ? ', across restarts,' : ''} loses and silences nothing`, async (t) => {
    const invoice = recording('send_invoice', { policy: 'ask' });
    const { world, slack, add, states } = await planner(t, { tools: [invoice], acme: { retention: { days: 30 } } });
    const move = jumpable(world);
    const jump = async (ms, meanwhile = () => {}) => {
      if (restarts) await world.stop();
      move(ms);
      meanwhile();
      if (restarts) await world.start();
    };
    const schedules = [add({ every_minutes: 1440 }), add({ at: new Date(world.clock.now() + HOUR).toISOString() })];
    const fired = (times) =>
      until(`${times} results each`, () =>
        schedules.every((one) => states(one).join().split('delivered').length > times),
      );
    await world.ask('the launch is in March');
    world.script({ calls: [['send_invoice', {}]] });
    slack.mention(STAFF, ACME, 'bill them');
    const card = await world.card('send_invoice');
    setState(world.bot.owner.registry.install, 'retained:acme', '2000-01-01');

    await jump(YEARS);
    await world.sees('3000 days ahead');
    await fired(1);
    await world.settle();
    // Time for a night of retention to be ordered, and for a routine pass over Slack.
    world.clock.advance(30 * MINUTE);
    await until('a pass over Slack', () => {
      return Number(getState(world.bot.owner.registry.install, 'slack:read-until')) > Date.now() + DAY;
    });
    await world.settle();
    assert.ok(labels(card).includes('Approve'));

    setState(world.bot.owner.registry.install, 'weekly-report', String(world.clock.now() + 7 * DAY));
    await jump(-YEARS, () => restarts && slack.mention(STAFF, ACME, 'sent while it was down'));
    await repaired(world);
    const reportAt = Number(getState(world.bot.owner.registry.install, 'weekly-report'));
    assert.equal(Math.round((reportAt - world.clock.now()) / DAY), 7);
    if (restarts)
      await until('the missed message', () => JSON.stringify(world.requests()).includes('while it was down'));
    assert.ok(world.client().db.$client.prepare("SELECT 1 FROM history WHERE text LIKE '%in March%'").get());
    world.clock.advance(DAY);
    await fired(2);
    assert.ok(labels(card).includes('Approve'));
    world.clock.advance(7 * DAY);
    await until('the card to expire', () => labels(card).length === 0);
  });
}

test('a clock that was ahead for longer than its leap is known to be back, unless it falls by another amount', () => {
  for (const [back, undoes] of [
    [8 * HOUR, { from: YEARS, to: YEARS + 8 * HOUR }],
    [3 * HOUR, undefined],
  ] as const) {
    let time = YEARS;
    const clock = new GuardedClock({ now: () => time, after: () => () => {} });
    for (const step of [0, 8 * HOUR, ...Array(48).fill(HOUR), -back]) {
      time += step;
      clock.now();
    }
    assert.deepEqual(clock.setback, { from: time + back, undoes });
  }
});

test('a clock that falls years behind keeps schedules going, and answers nothing twice', async (t) => {
  const { world, add, states } = await planner(t);
  const move = jumpable(world);
  await world.ask('an old question');
  // As after some weeks: Slack has been read past the question, and the note of having seen it has gone.
  world.clock.advance(DAY);
  const readUntil = () => Number(getState(world.bot.owner.registry.install, 'slack:read-until'));
  await until('a pass over Slack', () => readUntil() > Date.now() + HOUR);
  for (const { db } of [world.client(), world.bot.owner.registry.install]) db.$client.exec('DELETE FROM seen');
  const schedule = add({ cron: '0 * * * *' });
  await world.stop();

  move(-YEARS);
  await world.start();
  await repaired(world);
  await world.settle();
  world.clock.advance(HOUR);
  await until('a firing', () => states(schedule).join().includes('delivered'));
  await world.settle();
  assert.ok(readUntil() > Date.now());
  assert.equal(world.requests().length, 2);
});

test('the operators are told once when Redis is gone, and once when it is back', { skip: redisSkip }, async (t) => {
  const redis = await startRedis();
  t.after(redis.stop);
  const world = await createWorld(t, { env: { REDIS_URL: redis.url } });
  const afterAWhile = (text) =>
    until(text, () => {
      world.clock.advance(2 * SECOND);
      return world.shown(text)[0];
    });
  await world.ask('hello');
  await redis.stop();
  assert.equal((await afterAWhile('Redis is full or out of reach')).channel, 'D0OPERATOR');
  await redis.restart();
  await afterAWhile('Redis works again');
  assert.equal(world.shown('Redis').length, 2);
});
