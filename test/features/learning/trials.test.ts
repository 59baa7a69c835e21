import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { MAIN } from '../../support/cli.ts';
import { until } from '../../support/wait.ts';
import { ACME, MODELS, OPERATOR, STAFF, textIn } from '../../support/world.ts';
import { DOWN, json } from '../memory/aside.ts';
import { reply } from '../memory/chat.ts';
import { bodyWith, COLUMNS, casesFor, followSkill, idOf, NAME, retry, skillWith, trialRig } from './rig.ts';

const COSTLY = { outputTokens: 1_000_000 };
const NEVER = { text: [new Promise(() => {})] };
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
  assert.match(text, /0 wins.*loses 1 regression case.*fails contains: Owner/s);
  assert.match(text, /Live version:.*Margin \| Owner.*Candidate:.*Margin \|\n/s);
  assert.doesNotMatch(JSON.stringify(rig.judged), /A person corrected/, 'a failed check needs no judge');

  world.slack.press(OPERATOR, card, 'Promote');
  await world.card('Trial:', 'Promote anyway');
  assert.match(world.home.read(LIVE), /Owner/);
  world.slack.press(OPERATOR, card, 'Promote anyway');
  await until('the log', () => world.home.read('skills/audit-log.md').includes('promoted over a regression'));
  assert.doesNotMatch(world.home.read(LIVE), /Owner/);
});

const BETTER = bodyWith(COLUMNS, 'Add a total.');

test('a judge that always prefers the first answer yields ties, and one that fails checks nothing', async (t) => {
  const rig = await trialRig(t, { files: casesFor('acme', 'north', 'south') });
  rig.judge = () => json({ reason: 'It came first.', better: 'first' });
  assert.match(await rig.result(await rig.propose(BETTER)), /0 wins, 2 ties, 0 losses/);

  for (const [index, failure] of [DOWN, { text: 'Both are lovely.' }].entries()) {
    rig.judge = () => failure;
    const text = await rig.result(await rig.propose(bodyWith([...COLUMNS, `Extra${index}`])));
    assert.match(text, /not checked\.\n.*2 cases not checked: the judge gave no usable answer/);
    assert.doesNotMatch(text, /wins?,/);
  }
});

test('no cases, a silent model and a case that cannot be replayed all end as not checked', async (t) => {
  const rig = await trialRig(t);
  const { world } = rig;
  const card = await rig.propose(BETTER);
  assert.match(await rig.result(card), /not checked\. There are no cases/);

  world.home.write(`clients/acme/cases/${NAME}/clash.yaml`, 'request: Go\nfiles: { a: one, a/b: two }');
  world.home.write(`clients/acme/cases/${NAME}/plain.yaml`, 'request: The report');
  rig.main = () => DOWN;
  await retry(world, card, /could not be replayed/);
  assert.match(card.text, /not checked\.\n.*1 case not checked: the model did not answer/);
  assert.doesNotMatch(card.text, /It is running/);
  assert.equal(world.home.exists('clients/acme/.trial'), false);

  rig.main = followSkill;
  await retry(world, card, /1 win/);
  world.slack.press(OPERATOR, card, 'Promote');
  await until('the log', () => world.home.read('skills/audit-log.md').includes('1 won, 0 tied, 0 lost, unfinished'));
});

test('a trial that breaks before its first case does not leave the card running', async (t) => {
  const rig = await trialRig(t, { files: casesFor('globex', 'south') });
  const card = await rig.propose(BETTER);
  await rig.world.settle();
  const { readdirSync } = fs;
  t.mock.method(fs, 'readdirSync', (folder, options) => {
    if (String(folder).endsWith(`cases/${NAME}`)) throw Object.assign(new Error('I/O error'), { code: 'EIO' });
    return readdirSync(folder, options);
  });
  assert.match(await rig.result(card), /not checked\.\n.*An error ended the trial/);
});

test('the card says when the author judges, and when a call had no recording', async (t) => {
  const settings = { models: { ...MODELS, judge: MODELS.main } };
  const rig = await trialRig(t, { settings, files: { [`clients/acme/cases/${NAME}/a.yaml`]: 'request: The report' } });
  const text = await rig.result(await rig.propose(bodyWith(COLUMNS, 'Read it once. Add a total.')));
  assert.match(text, /author and the judge are the same model/);
  assert.match(text, /3 tool calls had no recording/);
  assert.doesNotMatch(JSON.stringify(rig.world.requests()), /4100/, 'the real workspace was not read');
});

test('a new skill is tried against no skill, on the work that taught it', async (t) => {
  const rig = await trialRig(t);
  const { world } = rig;
  fs.rmSync(world.home.path(`skills/systems/${NAME}`), { recursive: true });
  const { ts } = world.slack.mention(STAFF, ACME, 'the weekly report, please');
  await world.sees('rough report');
  const skill = { name: NAME, description: 'Use when asked for a weekly report.', body: BETTER };
  rig.helper = () => json({ done: 'A report.', worked: '', failed: '', skill });
  world.slack.say(OPERATOR, ACME, '!skills learn', ts);
  const text = await rig.result(await world.card('Trial:', 'Promote'));
  assert.match(text, /1 win, 0 ties, 0 losses for \w+ against no skill/);
  assert.doesNotMatch(text, /same model|did not load/);
});

test('the budget stops a trial, and asking again pays only for what is left', async (t) => {
  const settings = { trials: { budget_usd: 0.5 } };
  const rig = await trialRig(t, { settings, files: casesFor('acme', 'east', 'north', 'south') });
  rig.judge = () => ({ ...json({ reason: 'Alike.', better: 'tie' }), outputTokens: 1 });
  const { world } = rig;
  const asked = (word) => world.requests().filter((body) => textIn(body).includes(`for ${word}`)).length;
  rig.main = (request) => ({ ...followSkill(request), ...(textIn(request).includes('for north') && COSTLY) });
  const card = await rig.propose(BETTER);
  assert.match(await rig.result(card), /0 wins, 1 tie.*2 cases not checked: the budget/s);
  assert.deepEqual([asked('east'), asked('north'), asked('south')], [8, 1, 0]);
  rig.main = followSkill;
  await retry(world, card, /3 ties/);
  assert.equal(asked('east'), 8);
});

test('a killed bot goes on with its trial, and the CLI is honest while none runs', async (t) => {
  const rig = await trialRig(t, { start: false, files: casesFor('acme', 'east', 'north') });
  const { world } = rig;
  const asked = (word) => world.model.requests.filter(({ body }) => textIn(body).includes(`for ${word}`)).length;
  rig.main = (request) => (textIn(request).includes('for north') ? NEVER : followSkill(request));
  await world.spawn();
  const card = await rig.propose(BETTER);
  await until('the second case', () => asked('north'));
  await world.stop();
  assert.equal(asked('east'), 10);

  const id = idOf(card);
  const env = { PATH: process.env.PATH, HOME: world.home.dir, STEWARD_HOME: world.home.dir, ...world.env };
  for (const verb of ['trial', 'show']) {
    const { stdout } = await promisify(execFile)(process.execPath, [...MAIN, 'skills', verb, id], { env });
    assert.match(stdout, /If it is stopped, this one waits for .?steward start/);
  }

  rig.main = followSkill;
  await world.start();
  assert.match(await rig.result(card), /2 wins, 0 ties/);
  assert.deepEqual([asked('east'), asked('north')], [10, 11]);
});

test('a result lapses when either version changes, and `anyway` counts only after a warning', async (t) => {
  const rig = await trialRig(t, { files: casesFor('acme', 'north') });
  const { world } = rig;
  const say = (text) => reply(world, `!skills ${text}`, ACME, OPERATOR);
  const pressForNewCard = async (card) => {
    const known = new Set(world.slack.messages);
    world.slack.press(OPERATOR, card, 'Promote');
    const next = await until('a new card', () => world.shown('Trial:').find((one) => !known.has(one)));
    assert.doesNotMatch(next.text, /wins?,/);
    return next;
  };
  let card = await rig.propose(BETTER);
  assert.match(await rig.result(card), /1 win/);

  const [staged] = fs.readdirSync(world.home.path('skills/staging')).filter((name) => name.startsWith(NAME));
  world.home.write(`skills/staging/${staged}/SKILL.md`, skillWith(COLUMNS));
  world.home.write(`skills/staging/${staged}/notes.md`, 'Notes.');
  card = await pressForNewCard(card);
  assert.match(await rig.result(card), /0 wins, 1 tie/);

  world.home.write(LIVE, skillWith(COLUMNS, 'Add a total.'));
  world.slack.say(OPERATOR, ACME, `!skills show ${idOf(card)}`);
  card = await until('a new card', () => world.shown('It is running')[0]);
  assert.match(await rig.result(card), /1 loss.*The judge, with the live answer first: It has the total/s);

  assert.match(await say(`promote ${idOf(card)} anyway`), /not promoted yet/);
  assert.match(await say(`promote ${idOf(card)}`), /not promoted yet/);
  assert.match(world.home.read(LIVE), /Add a total/);
  await say(`promote ${idOf(card)} anyway totals are noise`);
  assert.match(world.home.read('skills/audit-log.md'), /promoted over a regression.*totals are noise/);

  // A client's first own version is tried against the shared one.
  card = await rig.propose(bodyWith(COLUMNS, 'Acme wants it so. Add a total.'));
  assert.match(await rig.result(card), /1 win/);
  world.home.write(LIVE, skillWith(COLUMNS, 'Add a total.'));
  card = await pressForNewCard(card);
  assert.equal(world.home.exists(`clients/acme/skills/systems/${NAME}`), false);
  assert.match(await rig.result(card), /0 wins, 1 tie/);
});
