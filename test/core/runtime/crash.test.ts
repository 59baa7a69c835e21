import assert from 'node:assert/strict';
import { test } from 'node:test';
import { redisSkip, startRedis } from '../../support/redis.ts';
import { never, recording } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD, resultsIn, STAFF } from '../../support/world.ts';

const OLD = 'clients/acme/workspace/old.md';

async function killMidWork(world, whileDown = async () => {}) {
  await world.spawn();
  await world.ask('hello');
  world.script({ calls: [['delete_file', { path: 'old.md' }]] }, { text: ['Half an', never] });
  const { ts } = world.slack.mention(STAFF, ACME, 'delete it');
  const card = await world.card('old.md');
  world.slack.mention(STAFF, ACME, 'a story');
  const draft = await world.sees('Half an');
  await world.stop();
  await whileDown();

  world.script({ text: 'A whole story' }, { text: 'It is gone' });
  await world.spawn();
  assert.equal(await world.sees('A whole story'), draft);
  assert.ok(world.home.exists(OLD));
  world.slack.press(LEAD, card, 'Approve');
  world.slack.press(LEAD, card, 'Approve');
  assert.equal((await world.sees('It is gone')).thread, ts);
  await world.settle();
  assert.deepEqual(resultsIn(world.requests().at(-1)), [
    {
      text: 'Deleted old.md. The earlier version is kept: a person can bring it back with the !files command.',
      failed: false,
    },
  ]);
  assert.equal(world.requests().length, 5);
  assert.equal(world.slack.messages.filter(({ ephemeralFor }) => !ephemeralFor).length, 4);
  assert.ok(!world.home.exists(OLD));
}

test('after a kill, a draft is finished in place and a card runs once', async (t) => {
  await killMidWork(await createWorld(t, { files: { [OLD]: 'old' }, start: false }));
});

test('the same holds on Redis, emptied while the bot is down and while it runs', { skip: redisSkip }, async (t) => {
  const redis = await startRedis();
  const world = await createWorld(t, { files: { [OLD]: 'old' }, env: { REDIS_URL: redis.url }, start: false });
  t.after(redis.stop);
  await killMidWork(world, redis.restart);
  await redis.stop();
  const answered = world.ask('still there?');
  await world.settle();
  await redis.restart();
  await answered;
});

test('a call cut off while running is repeated only if that is safe, or approved', async (t) => {
  let hang = true;
  const run = () => (hang ? never : 'done');
  const [pay, save] = [recording('pay', { run }), recording('save', { effect: 'repeatable', run })];
  const world = await createWorld(t, { tools: [pay, save] });
  world.script({ calls: [['pay', { usd: 5 }]] }, { calls: [['save', {}]] });
  const { ts: thread } = world.slack.mention(STAFF, ACME, 'pay');
  await until('pay to start', () => pay.ran.length);
  world.slack.mention(STAFF, ACME, 'save');
  await until('save to start', () => save.ran.length);
  const stopped = world.stop();
  await until('the bot to give up on its tools', () => {
    world.clock.advance(1000);
    return !world.bot;
  });
  await stopped;

  hang = false;
  world.script({ text: 'Saved it' });
  await world.start();
  const card = await world.card('may have taken effect');
  await world.sees('Saved it');
  assert.equal(save.ran.length, 2);

  world.script({ calls: [['pay', { usd: 5 }]] }, { text: 'Paid it' });
  world.slack.mention(STAFF, ACME, 'did it go?', thread);
  await world.sees('is waiting for approval');
  assert.match(resultsIn(world.requests().at(-1))[0].text, /may have taken effect/);
  assert.equal(pay.ran.length, 1);
  world.slack.press(LEAD, card, 'Approve');
  await world.sees('Paid it');
  assert.equal(pay.ran.length, 2);
});
