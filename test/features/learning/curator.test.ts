import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY } from '../../../src/core/util/clock.ts';
import { until } from '../../support/wait.ts';
import { ACME, OPERATOR } from '../../support/world.ts';
import { pass } from '../memory/aside.ts';
import { draft, learner, skillFile } from '../skills/learner.ts';

const [A, B] = ['a', 'b'].map((letter) => `skills/systems/report-${letter}/SKILL.md`);

test("two people's skills stay as they are until a merge is promoted, and it can be undone", async (t) => {
  const files = {
    [A]: skillFile('report-a', 'Sum.', 'metadata:\n  needs: core/voice\n'),
    [B]: skillFile('report-b', 'Chart.', 'metadata:\n  needs: core/icp\n'),
  };
  const { world, aside } = await learner(t, { files });
  const untouched = () => [A, B].every((file) => world.home.exists(file) && world.home.read(file) === files[file]);
  world.slack.mention(OPERATOR, ACME, '!skills curate');
  await world.sees('not checked by the judge');

  aside.pair = { verdict: 'overlap', reason: 'One job.' };
  aside.rewrite = draft('', 'Sum and chart.');
  world.slack.mention(OPERATOR, ACME, '!skills curate');
  const card = await world.card('report-a', 'Promote');
  assert.ok(untouched());
  world.slack.press(OPERATOR, card, 'Promote');
  await until('the merge', () => !world.home.exists(B));
  assert.match(world.home.read(A), /core\/voice core\/icp[\s\S]*Sum and chart/);
  world.slack.mention(OPERATOR, ACME, '!skills rollback report-a');
  await until('both skills to be back', untouched);
});

test("a client's skill that conflicts with a shared one is reported one night, and whenever asked", async (t) => {
  const files = {
    [A]: skillFile('report-a', 'Round up.'),
    'clients/acme/skills/systems/report-c/SKILL.md': skillFile('report-c', 'Round down.'),
  };
  const { world, aside, cards } = await learner(t, { files });
  aside.pair = { verdict: 'conflict', reason: 'They round differently.' };
  for (let night = 0; night < 2; night++) {
    await world.ask('The report.', { steps: [{ calls: [['load_skill', { name: 'report-a' }]] }] });
    await pass(world, DAY);
  }
  await world.settle();
  const reports = () => world.slack.messages.filter(({ text }) => text?.includes('round differently'));
  assert.equal(reports().length, 2, 'one for the approver and one for the operator');
  world.slack.mention(OPERATOR, ACME, '!skills curate');
  await until('the finding again', () => reports().length === 3);
  assert.equal(aside.asked.pair.length, 1);
  assert.equal(cards().length, 0);
});
