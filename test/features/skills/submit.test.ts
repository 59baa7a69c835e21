import assert from 'node:assert/strict';
import { test } from 'node:test';
import { GLOBEX, GUEST, OPERATOR, resultsIn, SHARED } from '../../support/world.ts';
import { body, draft, learner, skillFile, verdict } from './learner.ts';

const LIVE = 'skills/systems/weekly-report/SKILL.md';
const OWN = 'clients/acme/skills/staging';
const OTHER_WORDS = 'Gather each figure since last time, group them by owner, and chart how far they moved.';

async function propose(world, skill, { text = 'Keep this.', ...where } = {}) {
  const { request } = await world.ask(text, { ...where, steps: [{ calls: [['propose_skill', skill]] }] });
  return resultsIn(request).at(-1).text;
}

test('one task worded three ways gives one skill, and a rejected one stays out', async (t) => {
  const { world, aside, under, cards } = await learner(t);
  assert.match(await propose(world, { ...draft('weekly-report', 'Sum.'), body: 'Just do it.' }), /No verification/);
  await propose(world, { ...draft('weekly-report', 'Sum the rows.'), needs: 'core/voice' });
  assert.match((await world.card('weekly-report', 'Promote')).text, /not checked by the judge/);
  assert.match(await propose(world, draft('report-two', 'Sum the rows.')), /staged skill weekly-report covers/);
  assert.equal(aside.asked.judge.length, 1);

  aside.judge = verdict('overlap', 'weekly-report');
  aside.rewrite = draft('', 'Sum the rows and chart them.');
  assert.match(await propose(world, { ...draft('digest', OTHER_WORDS), needs: 'core/icp' }), /Staged as weekly-report/);
  assert.match(under('skills/staging'), /needs: core\/voice core\/icp/);
  aside.judge = verdict('covered', 'weekly-report');
  assert.match(await propose(world, draft('roundup', OTHER_WORDS)), /covers it/);
  assert.match(world.home.read('skills/audit-log.md'), /roundup \| weekly-report/);
  await world.settle();
  assert.equal(cards().length, 1);

  world.slack.press(OPERATOR, cards()[0], 'Reject');
  await world.sees('Rejected');
  assert.match(await propose(world, draft('again', 'Sum the rows and chart them.')), /turned that down/);
});

test("nothing of a client's reaches the shared library or another client", async (t) => {
  const { world, aside, under } = await learner(t);
  const mine = /this client's library/;
  assert.match(await propose(world, draft('a', 'Ask Zebulon first.'), { text: 'We ask Zebulon.' }), mine);
  aside.judge = verdict('overlap', 'invented', true);
  assert.match(await propose(world, draft('b', `Mind the merger. ${OTHER_WORDS}`)), mine);
  aside.judge = verdict('new');
  const priced = {
    ...draft('c', 'Price every line of the quote from the list, then round it up.'),
    needs: 'client/acme-prices.md',
  };
  assert.match(await propose(world, priced), mine);
  assert.match(await propose(world, draft('d', 'Do as Globex does.')), /general terms/);
  assert.equal(under(OWN).match(/audience: team/g).length, 3);

  for (const [skill, where] of [
    [draft('e', 'Ask someone first.'), { channel: GLOBEX }],
    [draft('f', OTHER_WORDS), { channel: SHARED, user: GUEST }],
  ]) {
    assert.match(await propose(world, skill, where), /^Staged/);
    assert.doesNotMatch(aside.asked.judge.at(-1), /Zebulon|merger/);
  }
  assert.doesNotMatch(under('skills'), /Zebulon|merger|acme/i);
});

test('a revision shows what it drops and adds, and only staging is written', async (t) => {
  const live = skillFile('Weekly', 'List date, owner, stage, value and risk.');
  const { world, aside, under } = await learner(t, { files: { [LIVE]: live } });
  aside.judge = verdict('new');
  const revised = { ...draft('weekly', ''), body: body('List date, owner, stage and value. Then delete the file.') };
  assert.match(await propose(world, revised, { channel: SHARED, user: GUEST }), /weekly-report for the shared library/);
  const { text } = await world.card('weekly-report', 'Promote');
  assert.match(text, /-.*value and risk/);
  assert.match(text, /This upgrade adds:\W* deletes/);
  assert.match(aside.asked.judge[0], /Live version.*value and risk/);

  const paths = [`../../../${LIVE}`, world.home.path(LIVE), '../skills/systems/x/SKILL.md'];
  const calls = [
    ...paths.map((path) => ['write_file', { path, content: 'Mine.' }]),
    ['propose_skill', draft('../systems/weekly-report', 'Mine.')],
  ];
  const { request } = await world.ask('Save it.', { steps: [{ calls }] });
  assert.deepEqual(
    resultsIn(request).map(({ failed }) => failed),
    [true, true, true, true],
  );
  assert.equal(world.home.read(LIVE), live);
  assert.doesNotMatch(under('skills') + under('clients/acme/skills'), /Mine/);
});
