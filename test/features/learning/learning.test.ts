import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY, MINUTE } from '../../../src/core/util/clock.ts';
import { until } from '../../support/wait.ts';
import { ACME, LEAD, OPERATOR, STAFF } from '../../support/world.ts';
import { json, pass } from '../memory/aside.ts';
import { draft, learner, skillFile, verdict } from '../skills/learner.ts';

const found = (more = {}) => ({ done: 'A report.', worked: 'All.', failed: 'Nothing.', ...more });
const work = (count) => [{ calls: Array.from({ length: count }, () => ['list_files', {}]) }];
const inTurn =
  (...answers) =>
  () =>
    json(answers.length > 1 ? answers.shift() : answers[0]);

test('a checkpoint holds up no reply, drops a passing failure, and pushes one card', async (t) => {
  const { world, aside, under, cards } = await learner(t);
  await world.ask('A small job.', { steps: work(4) });
  await pass(world, MINUTE);
  assert.equal(aside.asked.checkpoint.length, 0);

  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const outage = json(found({ skill: draft('weekly-report', 'fetch_url is broken.') }));
  aside.checkpoint = () => ({ text: [held, outage.text] });
  const { thread } = await world.ask('A big job.', { steps: work(5) });
  await until('the checkpoint', () => aside.asked.checkpoint.length === 1);
  await world.ask('And meanwhile?', { thread });
  aside.checkpoint = found({ skill: draft('weekly-report', 'Sum the rows.') });
  release('');
  const card = await world.card('weekly-report', 'Promote');
  assert.match(card.text, /\+.*Sum the rows/);
  assert.match(aside.asked.checkpoint[1], /passing failure/);
  assert.doesNotMatch(under('skills'), /is broken/);

  world.slack.press(OPERATOR, card, 'Defer');
  await world.sees('Deferred');
  aside.checkpoint = found({ skill: draft('weekly-report', 'Sum all the rows.') });
  for (let context = 0; context < 3; context++) await world.ask('A little more.', { thread, steps: work(4) });
  await pass(world, MINUTE);
  await world.settle();
  assert.equal(aside.asked.checkpoint.length, 3, 'the fifteenth call');
  assert.equal(cards().length, 0);
});

test('feedback upgrades the shared skill in other words, and taste goes to voice.md once', async (t) => {
  const files = { 'skills/systems/weekly-report/SKILL.md': skillFile('weekly-report', 'Sum the rows.') };
  const { world, aside, under } = await learner(t, { files });
  const { thread } = await world.ask('The report.', {
    steps: [{ calls: [['load_skill', { name: 'weekly-report' }]] }],
  });
  await world.ask('Thanks! 👍', { thread });
  await pass(world, MINUTE);
  assert.equal(aside.asked.checkpoint.length, 0);

  const remark = 'Always check that the table exists before you run the query.';
  const taste = (quote) => [
    { file: 'voice.md', line: 'No emoji.', quote },
    { file: 'voice.md', line: 'No slang.', quote: 'or slang' },
  ];
  aside.judge = verdict('new');
  aside.checkpoint = inTurn(
    found({ skill: draft('weekly-report', remark), taste: taste('we dislike emoji') }),
    found({ skill: draft('weekly-report', 'Confirm the table is there.'), taste: taste('dislike emoji') }),
  );
  await world.ask(`${remark} Also we dislike emoji or slang.`, { thread });
  await pass(world, MINUTE);
  await world.card('Skill upgrade', 'Promote');
  assert.match(under('skills/staging'), /Confirm the table/);
  assert.equal(under('clients/acme/skills/staging'), '');
  assert.doesNotMatch(under('skills'), /Always check|No emoji/);
  assert.equal(world.shown('No emoji.').length, 1);
  world.slack.press(LEAD, await world.card('No emoji.'), 'Approve');
  await until('the edit', () => world.home.read('clients/acme/voice.md').includes('- No emoji.\n- No slang.'));
});

test('a procedure in memory is offered once, to its client, and a failed "learn" says so', async (t) => {
  const { world, aside, under } = await learner(t);
  const entry = 'To close the month, first export the ledger, then ask Zebulon to sign.';
  const { thread } = await world.ask(entry, { steps: [{ calls: [['remember', { text: entry }]] }] });
  world.slack.mention(STAFF, ACME, '!skills learn', thread);
  await world.sees('Not checked');
  aside.procedure = { skill: draft('month-end', 'Have Zebulon sign.') };
  await pass(world, DAY);
  await pass(world, DAY);
  await world.card('month-end', 'Promote');
  assert.equal(aside.asked.procedure.length, 1);
  assert.match(under('clients/acme/skills/staging'), /Zebulon/);
});
