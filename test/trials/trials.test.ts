import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { json } from '../memory/aside.ts';
import { until } from '../support/wait.ts';
import { ACME, OPERATOR, STAFF } from '../support/world.ts';
import { bodyWith, COLUMNS, NAME, trialRig } from './rig.ts';

const LIVE = `skills/systems/${NAME}/SKILL.md`;

test('a better candidate wins on what it answers, and waits for a person all the same', async (t) => {
  const rig = await trialRig(t);
  const { world } = rig;
  await rig.work('the weekly report for the north, please');
  await rig.work('需要本周的销售周报');
  const card = await rig.propose(bodyWith(COLUMNS, 'Read it once. Add a total.'));
  assert.match(card.text, /It is running/);
  const text = await rig.result(card);
  assert.match(text, /2 wins, 0 ties, 0 losses/);
  assert.match(text, /3 → 2 tool calls/);
  assert.match(text, /evidence is thin/);
  assert.doesNotMatch(JSON.stringify(rig.judged), /candidate|Read it once|\blive\b/i);
  assert.equal(rig.judged.length, 4);
  assert.doesNotMatch(world.home.read(LIVE), /Add a total/);

  world.slack.press(OPERATOR, card, 'Promote');
  await until('the promotion', () => world.home.read('skills/audit-log.md').includes('trial: 2 won'));
  assert.match(world.home.read(LIVE), /Add a total/);
});

test('a candidate that drops a column fails its regression case, and takes a second press', async (t) => {
  const rig = await trialRig(t);
  const { world } = rig;
  const thread = await rig.work('the weekly report, please');
  const corrections = [{ quote: 'always keep the Owner column', contains: ['Owner', 'Invented'] }];
  rig.helper = () => json({ done: 'A report.', worked: '', failed: '', corrections });
  world.slack.mention(STAFF, ACME, 'No: always keep the Owner column', thread);
  await until('the second answer', () => world.shown('Region').length === 2);
  await world.settle();
  world.clock.advance(31_000);
  const folder = world.home.path(`clients/acme/cases/${NAME}`);
  const file = await until('the case', () => fs.readdirSync(folder).find((name) => name.startsWith('correction-')));
  assert.doesNotMatch(fs.readFileSync(`${folder}/${file}`, 'utf8'), /Invented/);

  const card = await rig.propose(bodyWith(COLUMNS.slice(0, 4)));
  const text = await rig.result(card);
  assert.match(text, /2 losses.*loses 1 regression case.*fails contains: Owner/s);
  assert.match(text, /Live version:.*Margin \| Owner.*Candidate:.*Margin \|\n/s);
  assert.equal(rig.judged.length, 0);

  world.slack.press(OPERATOR, card, 'Promote');
  await world.card('Trial:', 'Promote anyway');
  assert.match(world.home.read(LIVE), /Owner/);
  world.slack.press(OPERATOR, card, 'Promote anyway');
  await until('the log', () => world.home.read('skills/audit-log.md').includes('promoted over a regression'));
  assert.doesNotMatch(world.home.read(LIVE), /Owner/);
});
