import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY } from '../../src/base/clock.ts';
import { until } from '../support/wait.ts';
import { ACME, createWorld, GLOBEX, GUEST, MODELS, SHARED, STAFF } from '../support/world.ts';

/** A thousand tokens of output cost a cent, and input is free. */
const prices = { [MODELS.main]: { input: 0, output: 10 } };
const costing = (cents, n = 0) => ({
  calls: [['write_file', { path: `${n}.md`, content: 'x' }]],
  outputTokens: cents * 1000,
});

/** At the start of a month, so that no test straddles a day by chance. */
async function setUp(t, { settings = {}, acme = {} }) {
  const world = await createWorld(t, { settings: { prices, ...settings }, acme, start: false });
  const today = new Date(world.clock.now());
  world.clock.advance(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + 1, 1, 1) - today.getTime());
  await world.start();
  return world;
}

test('a runaway loop stops at the daily cap with one notice, and other clients go on', async (t) => {
  const world = await setUp(t, { acme: { budget: { daily_usd: 0.1, monthly_usd: 0.15 } } });
  world.script(costing(4, 1), costing(4, 2), costing(4, 3));
  world.slack.mention(STAFF, ACME, 'forever');
  await world.sees('spending cap');
  await world.stop();
  await world.start();
  world.slack.mention(STAFF, ACME, 'more');
  world.slack.mention(GUEST, SHARED, 'hello');
  assert.doesNotMatch((await world.sees('checking with the team')).text, /budget|cap|\$/);
  await until('a second refusal', () => world.shown('spending cap').length === 2);
  assert.equal(world.requests().length, 3);
  await world.ask('hello', { channel: GLOBEX });
  assert.deepEqual(
    world.shown('budget').map(({ channel }) => channel),
    [ACME],
  );
  await world.sees('daily budget of $0.10');

  world.clock.advance(DAY);
  world.script(costing(4));
  world.slack.mention(STAFF, ACME, 'a new day');
  await world.sees('monthly budget of $0.15');
  assert.equal(world.requests().length, 5);
  world.clock.advance(31 * DAY);
  await world.ask('a new month');
});

test("the install's cap counts all clients, and only operators learn its size", async (t) => {
  const world = await setUp(t, { settings: { budget: { daily_usd: 0.5 } } });
  await world.ask('hello', { steps: [costing(30)] });
  world.script(costing(30));
  world.slack.mention(STAFF, GLOBEX, 'hello');
  assert.equal((await world.sees('budget of $0.50')).channel, 'D0OPERATOR');
  world.slack.mention(STAFF, ACME, 'more');
  await world.sees('no more for Acme');
  await world.settle();
  assert.equal(world.shown('$0.50').length, 1);
  assert.equal(world.requests().length, 3);
});

test('usage shows tokens, cache hits and cost, with broken calls counted and other clients left out', async (t) => {
  const world = await setUp(t, { acme: { budget: { daily_usd: 5 } } });
  await world.ask('hello', { channel: GLOBEX, steps: [costing(99)] });
  const { thread } = await world.ask('hello', { steps: [costing(20), { text: 'x'.repeat(4000), cut: true }] });
  await world.ask('elsewhere', { steps: [costing(30)] });
  world.slack.mention(STAFF, ACME, '!usage', thread);
  const { text } = await world.sees('Usage: Acme');
  assert.match(text, /This conversation: \W*\$0\.21\W+3 calls, [\d,]+ tokens in \([1-9]\d% cache hits\), 21,010 out/);
  assert.match(text, /Today: \W*\$0\.51 of \$5\.00\W+5 calls/);
  assert.equal(world.requests().length, 7);
});
