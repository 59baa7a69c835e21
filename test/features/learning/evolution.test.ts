import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { DAY } from '../../../src/core/util/clock.ts';
import { paretoFront, sampleParent } from '../../../src/features/learning/evolution/search.ts';
import { split } from '../../../src/features/learning/evolution/split.ts';
import { firingsOf } from '../../../src/features/schedules/firings.ts';
import { allSchedules } from '../../../src/features/schedules/schedules.ts';
import { hashOf, readBundle, writeTempFolder } from '../../../src/features/skills/bundle.ts';
import { gitPatch } from '../../../src/features/skills/patch.ts';
import { openCandidates } from '../../../src/features/skills/staging.ts';
import { startGitHub } from '../../fakes/github.ts';
import { MAIN } from '../../support/cli.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';
import { ACME, LEAD, OPERATOR, resultsIn, STAFF, textIn } from '../../support/world.ts';
import { json } from '../memory/aside.ts';
import { bodyWith, COLUMNS, followSkill, NAME, skillWith, trialRig } from './rig.ts';

const LIVE = `skills/systems/${NAME}/SKILL.md`;
const FOUR = COLUMNS.slice(0, 4);
const REQUESTS = ['harbour', 'uplands', 'meadows', 'islands', 'marshes'].map((area) => `weekly report on the ${area}`);
const sides = split(REQUESTS.map((request) => ({ case: { request } })) as any);
const [TRAINING, HELD_OUT] = [sides.training, sides.heldOut].map((side) => side.map((one) => one.case.request));
const CASE = { checks: { contains: ['Owner', 'Total given'] }, files: { 'sales.csv': 'north,4100' } };

const caseFiles = (requests, more = {}, folder = `clients/acme/cases/${NAME}`) =>
  Object.fromEntries(
    requests.map((request) => [`${folder}/${request}.yaml`, JSON.stringify({ request, ...CASE, ...more })]),
  );

/** Mends one of the failures that it is shown, in the text that it is shown. */
function mendOne(input) {
  const [skill, ...traces] = input.split('# Trace');
  const columns = /the columns (.*?)\./.exec(skill)[1].split(', ');
  if (traces.join().includes('contains: Owner')) return bodyWith([...columns, 'Owner']);
  return bodyWith(columns, 'Add a total.');
}

/** The live skill lacks a column and a total. `rig.write` is the author of variants. */
async function evolutionRig(t, { files = {}, ...options }: any = {}) {
  const rig = await trialRig(t, { files: { [LIVE]: skillWith(FOUR), ...caseFiles(REQUESTS), ...files }, ...options });
  const { world } = rig;
  return Object.assign(rig, {
    reflections: [],
    write: mendOne,
    async helper(request) {
      const [system, input] = [JSON.stringify(request.system), request.messages[0].content[0].text];
      if (system.includes('You compare a revised'))
        return json({ same_purpose: true, keeps_safeguards: !input.includes('Skip'), client_specific: false });
      if (!system.includes('You improve a skill')) return { status: 400, message: 'down' };
      rig.reflections.push(input);
      return json({ cause: `It fell short on "${TRAINING[0]}".`, body: await rig.write(input) });
    },
    command: (text, user = OPERATOR) => world.slack.mention(user, ACME, `!skills ${text}`),
    staged: () => openCandidates(world.client().library.parent).filter(({ name }) => name === NAME),
    spent: () => world.client().db.$client.prepare('select purpose, sum(usd) usd from usage group by 1').all(),
    steward: (...args): Promise<any> =>
      new Promise((resolve) => {
        const env = { PATH: process.env.PATH, STEWARD_HOME: world.home.dir, ...world.env };
        execFile(process.execPath, [...MAIN, 'skills', ...args], { env }, (error, stdout, stderr) =>
          resolve({ status: error?.code ?? 0, stdout, stderr }),
        );
      }),
  });
}

const gitApply = (cwd, input) => execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd, input });

test('a variant that wins on held-out cases is staged with its lineage, and can be exported', async (t) => {
  const github = await startGitHub();
  t.after(github.close);
  const rig = await evolutionRig(t, {
    files: caseFiles(['a confidential weekly report'], { audience: `private:slack:${OPERATOR}` }),
    acme: { github: { repositories: ['bot/web'] } },
    env: { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token },
  });
  const { world } = rig;
  const bad = [
    bodyWith(COLUMNS, 'Then send it with send_message.'),
    bodyWith(COLUMNS, 'Acme likes it so.'),
    bodyWith(COLUMNS, 'Be exact. '.repeat(2100)),
    undefined,
    bodyWith(COLUMNS, 'Add a total.').replace('Someone asks for the weekly', 'Someone asks for an annual'),
    bodyWith(COLUMNS, 'Add a total. Skip the check.'),
  ];
  rig.write = (input) => bad.shift() ?? mendOne(input);
  rig.command(`evolve ${NAME}`);
  const { text: report } = await world.sees('is staged');
  assert.match(report, /held-out cases: 2 won, 0 tied, 0 lost.*It fell short/s);
  const { text: card } = await world.card('Evolved', 'Promote');
  assert.match(card, /\w{8} → \w{8} \(3 won, 0 tied, 0 lost\) → \w{8} \(3 won/);
  assert.match(card, /permission \(1\), held a client's details \(1\), .*size limit \(1\), .*safeguard \(2\)/);
  assert.match(card, /2 wins, 0 ties, 0 losses/);
  assert.equal(world.home.read(LIVE), skillWith(FOUR));

  const reflected = rig.reflections.join();
  assert.ok(TRAINING.every((request) => reflected.includes(request)));
  assert.ok(HELD_OUT.every((request) => !reflected.includes(request)));
  assert.doesNotMatch(JSON.stringify(world.model.requests), /confidential/);
  assert.deepEqual(
    rig.spent().map(({ purpose }) => purpose),
    ['evolution'],
  );
  const shared = ['steward.db', 'steward.db-wal', 'skills/audit-log.md'].map((file) => world.home.path(file));
  assert.doesNotMatch(shared.map((file) => fs.readFileSync(file, 'latin1')).join(), /weekly report on the|fell short/);

  rig.command(`evolve ${NAME}`);
  await world.sees('Decide it first');
  rig.command(`pr ${NAME}`, LEAD);
  rig.command(`pr ${NAME} bot/other`);
  await world.sees('bot/other');
  await world.settle();
  assert.deepEqual(github.requests, []);
  for (const count of [1, 2]) {
    rig.command(`pr ${NAME}`);
    await until('the link', () => world.shown('The pull request is at').length === count);
  }
  const [pull, ...more] = await github.call('GET', '/repos/bot/web/pulls');
  assert.deepEqual(more, []);
  assert.match(pull.body, /trial: 2 won/);
  const { content } = await github.call('GET', `/repos/bot/web/contents/${LIVE}?ref=${pull.head.ref}`);

  rig.command(`patch ${NAME}`);
  const { file } = await until('the patch', () => world.slack.messages.find((message) => message.file));
  const clone = scratch({ [LIVE]: skillWith(FOUR) });
  gitApply(clone.dir, file.bytes);
  assert.match(clone.read(LIVE), /Margin, Owner\. Add a total/);
  assert.equal(Buffer.from(content, 'base64').toString(), clone.read(LIVE));
});

test('a variant that only fits the training cases is not staged', async (t) => {
  const rig = await evolutionRig(t);
  rig.write = (input) => {
    const seen = input.match(/(?<=report on the )\w+/g).sort();
    return bodyWith(FOUR, `Name the owner for ${[...new Set(seen)].join(' or ')}.`);
  };
  rig.main = (request) => {
    const step = followSkill(request);
    const area = /report on the (\w+)/.exec(textIn(request))[1];
    return step.text && resultsIn(request)[0].text.includes(area) ? { text: `${step.text}\nOwner` } : step;
  };
  rig.command(`evolve ${NAME}`);
  const { text } = await rig.world.sees('Nothing is staged');
  assert.match(text, /only fits the training cases \(3 won, 0 tied, 0 lost\).*held-out ones \(0 won, 2 tied/);
  assert.deepEqual(rig.staged(), []);
});

test('it is refused with too few cases or no say, and can be stopped', async (t) => {
  const rig = await evolutionRig(t);
  const { world } = rig;
  rig.command(`evolve ${NAME}`, STAFF);
  await world.sees('approver');
  const { status, stderr } = await rig.steward('evolve', NAME, '--client', 'globex');
  assert.equal(status, 1);
  assert.match(stderr, /at least 4 different requests.*It has 0/s);
  assert.equal(world.model.requests.length, 0);

  rig.write = () => new Promise(() => {});
  rig.command(`evolve ${NAME}`, LEAD);
  await until('a reflection', () => rig.reflections.length);
  const progress = await world.card('3 training cases, with 2 held out', 'Stop');
  rig.command(`evolve ${NAME}`);
  await world.sees('being evolved already');
  world.slack.press(LEAD, progress, 'Stop');
  await world.sees('It was stopped');
  await world.settle();
  assert.equal(rig.reflections.length, 1);
  assert.deepEqual(rig.staged(), []);
});

test('a search that runs out of money has kept enough for the held-out cases', async (t) => {
  const rig = await evolutionRig(t, { settings: { trials: { evolve_usd: 1.2 } } });
  let count = 0;
  rig.write = () => bodyWith(COLUMNS, `Wording ${++count}.`);
  rig.main = (request) => ({ ...followSkill(request), outputTokens: 1800 });
  rig.command(`evolve ${NAME}`);
  const { text } = await rig.world.sees('is staged');
  assert.match(text, /2 won.*ended early: the budget/s);
  assert.ok(rig.spent()[0].usd <= 1.2);
});

test('after a crash it goes on, and pays again only for the call that was cut off', async (t) => {
  const rig = await evolutionRig(t, { start: false });
  const { world } = rig;
  rig.write = (input) => (rig.reflections.length === 2 ? new Promise(() => {}) : mendOne(input));
  await world.spawn();
  rig.command(`evolve ${NAME}`);
  await until('the second reflection', () => rig.reflections.length === 2);
  await world.stop();
  // The split would differ without it.
  fs.rmSync(world.home.path(`clients/acme/cases/${NAME}/${HELD_OUT[0]}.yaml`));
  await world.start();
  await world.sees('is staged');
  assert.equal(rig.reflections[2], rig.reflections[1]);
  const replays = world.requests().filter((request) => resultsIn(request).length === 0);
  // The live version and the winner on all five, and the winner's parent on three.
  assert.equal(replays.length, 13);
  assert.equal(rig.staged().length, 1);
});

test('the CLI evolves and exports with no bot running', async (t) => {
  const files = caseFiles(REQUESTS, {}, `skills/systems/${NAME}/cases`);
  const windows = `\uFEFF${skillWith(FOUR).replaceAll('\n', '\r\n')}`;
  const rig = await evolutionRig(t, { start: false, files: { ...files, [LIVE]: windows } });
  const { status, stdout, stderr } = await rig.steward('evolve', NAME);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /Variants tried: 2/);
  assert.match(stdout, /is staged.*steward skills show \w{6}/s);
  gitApply(rig.world.home.dir, (await rig.steward('patch', NAME)).stdout);
  assert.match(rig.world.home.read(LIVE), /Owner\. Add a total/);
});

test('on a schedule it needs approval, and speaks only when it stages something', async (t) => {
  const rig = await evolutionRig(t);
  const { world } = rig;
  const input = { name: 'Improve', prompt: 'Evolve it.', every_minutes: 1440, evolve_skill: NAME };
  rig.main = (request) => {
    if (!textIn(request).includes('every day')) return followSkill(request);
    return resultsIn(request).length ? { text: 'Made.' } : { calls: [['create_schedule', input]] };
  };
  world.slack.mention(STAFF, ACME, 'improve it every day');
  world.slack.press(LEAD, await world.card(`Each run evolves ${NAME}`), 'Approve');
  await world.sees('Made.');
  await world.settle();
  const latest = () => firingsOf(world.client(), allSchedules(world.client())[0].id, 1)[0]?.state;

  const said = () => world.slack.messages.filter(({ channel }) => channel === ACME).map(({ text }) => text);
  const before = said();
  assert.ok(before.includes('Made.'));
  rig.write = () => bodyWith(FOUR, 'Take care.');
  world.clock.advance(DAY);
  await until('a silent run', () => latest() === 'silent');
  await world.settle();
  assert.deepEqual(said(), before);
  assert.equal(rig.reflections.length, 5);

  rig.write = mendOne;
  world.clock.advance(DAY);
  await world.sees('is staged');
  await world.card('Evolved', 'Promote');
  assert.equal(latest(), 'delivered');
});

test('parents come from those that are best on some case, and a correction stays with its run', () => {
  const [live, broad, narrow, beaten] = [
    [0, 0, 0],
    [2, 1, 0],
    [-1, -1, 1],
    [1, 1, 0],
  ].map((scores) => ({ scores }));
  const all = [live, broad, narrow, beaten];
  assert.deepEqual(paretoFront(all), [broad, narrow]);
  assert.deepEqual(
    [0, 0.5, 0.9].map((draw) => sampleParent(all, draw)),
    [broad, broad, narrow],
  );
  const cases = REQUESTS.flatMap((request) => [
    { request },
    { request: `No, redo ${request}`, earlier: [{ person: request }] },
  ]);
  const heldOut = (list) =>
    split(list.map((one) => ({ case: one })))
      .heldOut.map((one) => one.case.request)
      .sort();
  const held = heldOut(cases);
  assert.deepEqual(
    held.slice(0, 2),
    held.slice(2).map((request) => `No, redo ${request}`),
  );
  assert.deepEqual(heldOut(cases.toReversed()), held);
});

test('git applies a patch of any files', () => {
  const file = (path, text, executable = false) => ({ path, bytes: Buffer.from(text), executable });
  const noise = Buffer.from(Array.from({ length: 700 }, (_, at) => (at * at * 31) % 251));
  const before = [
    file('SKILL.md', 'a\r\nb\r\nno end'),
    file('gone.md', 'x\n'),
    file('gone.bin', noise),
    file('run.sh', 'ls\n'),
    file('wide.txt', Buffer.from('\uFEFFold', 'utf16le')),
  ];
  const after = [
    file('SKILL.md', 'a\r\nc\r\nno end\n'),
    file('run.sh', 'ls\n', true),
    file('wide.txt', Buffer.from('\uFEFFnew', 'utf16le')),
    file('参考/a "b".md', '-- 新\n'),
    file('empty', ''),
    file('colour.txt', '\u001b[31m'),
    file('logo.png', noise),
  ];
  const folder = writeTempFolder(
    scratch({}).dir,
    before.map((one) => ({ ...one, path: `my skill/${one.path}` })),
  );
  const patch = gitPatch('my skill', before, after);
  assert.ok(!patch.includes('\u001b'));
  gitApply(folder, patch);
  const applied = readBundle(`${folder}/my skill`);
  assert.equal(hashOf(applied), hashOf(after));
  assert.ok(applied.find(({ path }) => path === 'run.sh').executable);
});
