import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Redis } from 'ioredis';
import { bullQueue } from '../../../src/core/queue/bullmq.ts';
import { DAY, HOUR } from '../../../src/core/util/clock.ts';
import { createLog } from '../../../src/core/util/log.ts';
import { redisSkip, startRedis } from '../../support/redis.ts';
import { until } from '../../support/wait.ts';
import { planner } from './planner.ts';

async function setUp(t) {
  const server = await startRedis();
  const redis = new Redis(server.url, { protocol: 2 }).on('error', () => {});
  t.after(() => {
    redis.disconnect();
    return server.stop();
  });
  async function schedulers() {
    const [key] = await redis.keys('steward:*:repeat');
    return key ? (await redis.zrange(key, '0', '-1')).map((id) => id.split('/')[1]).sort() : [];
  }
  const holds = (...ids) => until(`schedulers ${ids}`, async () => `${await schedulers()}` === `${ids.sort()}`);
  return { server, redis, holds };
}

test('job schedulers follow the rows, and an emptied Redis loses and doubles nothing', {
  skip: redisSkip,
}, async (t) => {
  const { server, redis, holds } = await setUp(t);
  const { world, add, command, reaches } = await planner(t, { env: { REDIS_URL: server.url } });
  const yearly = add({ name: 'yearly', cron: '0 0 29 2 *', timezone: 'Australia/Lord_Howe' });
  const daily = add({ name: 'daily', every_minutes: 24 * 60 });
  const once = add({ name: 'once', at: new Date(world.clock.now() + HOUR).toISOString() });
  await holds(yearly.id, daily.id, once.id);
  await server.restart();
  await holds(yearly.id, daily.id, once.id);

  await redis.flushall();
  world.clock.advance(HOUR);
  await reaches(once, 'delivered');
  await holds(yearly.id, daily.id);
  await command('schedules pause yearly');
  await holds(daily.id);

  await world.stop();
  await redis.flushall();
  world.clock.advance(3 * DAY);
  await world.start();
  await reaches(daily, 'delivered late');
  await holds(daily.id);
  await command('schedules delete daily');
  await holds();
  assert.equal(world.requests().length, 2);
});

test("a scheduler wakes the worker, one that is refused holds up no other, and an earlier process's are removed", {
  skip: redisSkip,
}, async (t) => {
  const { server, holds } = await setUp(t);
  const open = () => bullQueue(server.url, 'test', createLog('silent'));
  const rhythm = (id, cron) => ({ id, cron, timezone: 'UTC' });
  const first = open();
  t.after(first.close);
  const woken = new Set();
  first.work(async ({ client }) => void woken.add(client), 1);
  first.keep('acme', [rhythm('bad', '99 * * * *'), rhythm('good', '0 9 * * *')]);
  first.keep('globex', [{ id: 'soon', timezone: 'UTC', at: Date.now() + 300 }]);
  await holds('good', 'soon');
  await until('a wake-up', () => woken.has('globex'));
  await first.close();

  const second = open();
  t.after(second.close);
  second.keep('acme', [rhythm('new', '0 9 * * *')]);
  second.keep('globex', []);
  await holds('new');
});
