import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR } from '../../../src/core/util/clock.ts';
import { planner } from '../../features/schedules/planner.ts';
import { ACME, createWorld, resultsIn, STAFF, textIn } from '../../support/world.ts';

const save = [['write_file', { path: 'post.md', content: 'x' }]];
const DRAFT = `Spring launch. ${'We ship in May, and the price stays. '.repeat(6)}`.trim();

test('a model whose text before a call was hidden is warned, and asked once for its answer', async (t) => {
  const world = await createWorld(t);
  const { request } = await world.ask('draft it', { steps: [{ calls: save }, {}] });
  assert.match(JSON.stringify(request.system), /before a tool call may never be shown/);
  assert.match(textIn(request), /Write your whole answer now/);
  world.script({ calls: save }, {}, {});
  world.slack.mention(STAFF, ACME, 'again');
  await world.sees('nothing to add');
  assert.equal(world.requests().length, 6);
});

test('a draft before the last call reaches the chat, the parent of a subagent, and a schedule’s channel', async (t) => {
  const { world, add, reaches } = await planner(t);
  const delegate = { calls: [['delegate', { tasks: [{ goal: 'Draft it.' }] }]] };
  const { request } = await world.ask('go', { steps: [delegate, { text: DRAFT, calls: save }, { text: 'Saved.' }] });
  assert.match(resultsIn(request)[0].text, /Spring launch.*\n\nSaved\./);

  world.script({ text: 'In the chat.', calls: save }, {});
  world.slack.mention(STAFF, ACME, 'draft it');
  await world.sees('In the chat.');
  await world.settle();
  assert.deepEqual(world.shown('nothing to add'), []);

  const schedule = add({ every_minutes: 60 });
  world.script({ text: 'I will look first.', calls: save }, { text: DRAFT, calls: save }, { text: 'Saved.' });
  world.clock.advance(HOUR);
  assert.doesNotMatch((await world.sees('Spring launch')).text, /look first/);
  world.script({ text: DRAFT, calls: save }, { text: 'NOTHING_TO_REPORT' });
  world.clock.advance(HOUR);
  await reaches(schedule, 'delivered', 'silent');
});

test("a refusal shows the provider's reason to the team, and never to the client's people", async (t) => {
  const world = await createWorld(t);
  world.script({ status: 400, message: 'tools.3.input_schema: <!channel> is not valid' });
  world.slack.mention(STAFF, ACME, 'go');
  const { text } = await world.sees('refused the request');
  assert.match(text, /tools\.3\.input.*schema/);
  assert.doesNotMatch(text, /!new|<!channel>/);

  world.script({ status: 400, message: 'Account 4471 is suspended' });
  world.slack.mention('U0GUEST', 'C0SHARED', 'go');
  await world.sees('checking with the team');
  await world.sees('4471');
  assert.ok(world.shown('4471').every(({ channel }) => channel !== 'C0SHARED'));
});

test('a draft is not lost for being Chinese, or for a long note to the next run', async (t) => {
  const { world, add, reaches } = await planner(t);
  const schedule = add({ every_minutes: 60 });
  const draft = `春季发布。${'我们五月发货，价格保持不变。'.repeat(6)}`;
  world.script({ text: draft, calls: save }, { text: `已保存。<next-run>${DRAFT}</next-run>` });
  world.clock.advance(HOUR);
  await reaches(schedule, 'delivered');
  assert.equal((await world.sees('已保存')).text.includes(draft), true);
});
