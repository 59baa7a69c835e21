import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { getState } from '../../../src/core/store/state.ts';
import { DAY, HOUR } from '../../../src/core/util/clock.ts';
import { audit } from '../../../src/features/audit/audit.ts';
import { reportIfDue } from '../../../src/features/audit/weekly.ts';
import { skillCandidates } from '../../../src/features/skills/tables.ts';
import { steward } from '../../support/cli.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, OPERATOR, STAFF } from '../../support/world.ts';
import { planner } from '../schedules/planner.ts';

const FULL = Array.from({ length: 100 }, (_, index) => `- Confidential fact number ${index} of the account\n`).join('');
const KEY = `sk-ant-api03-${'a1B2c3D4'.repeat(6)}`;
const codes = (answers) => answers.flatMap(({ findings }) => findings.map(({ code, subject }) => `${code} ${subject}`));

test('steward audit finds what is mixed up in the files, and passes them once they are put right', async (t) => {
  const rule = 'Never publish before legal has signed off';
  const faulty = {
    'SOUL.md': '<!-- a\nnote -->\nYou love Acme.\n- [ ] send the invoice\n',
    'user.md': '2026-01-02 met\n2026-01-03 wrote\n2026年1月4日 sent\n',
    'clients/acme/AGENTS.md': `\uFEFF${rule}.\r\n1. Open it\r\n2. Then read\r\n3. Write\r\n4. Send\r\nKey: ${KEY}\r\n`,
    'clients/acme/voice.md': 'Sound like Globex.\n',
    'clients/acme/memory/MEMORY.md': `- ${rule}\n${FULL}`,
    'clients/globex/skills/systems/lost/notes.md': 'no skill here',
  };
  const { home, run, model } = await steward(t, {
    'steward.yaml': 'operators: [slack:U01OWNER]\n',
    'clients/globex/client.yaml': 'name: Globex\n',
    'clients/globex/AGENTS.md': '1. Be kind\n2. Be brief\n3. No emoji\n4. No jargon\n',
    ...faulty,
  });
  const { status, stdout } = await run(['audit', '--json']);
  const answers = JSON.parse(stdout);
  assert.deepEqual([status, ...answers.map(({ answer }) => answer)], [1, 'no', 'no', 'no', 'yes', 'yes']);
  assert.deepEqual(codes(answers), [
    'history user.md',
    'state SOUL.md',
    'soulNamesClient SOUL.md',
    'secret clients/acme/AGENTS.md',
    'procedure clients/acme/AGENTS.md',
    'namesAnotherClient clients/acme/voice.md',
    'repeated clients/acme/memory/MEMORY.md',
    'overBudget clients/acme/memory/MEMORY.md',
    'brokenSkill clients/globex/skills/systems/lost/SKILL.md',
  ]);
  assert.match(answers[0].findings[1].detail, /^Line 4 /);
  assert.ok(!stdout.includes(KEY) && !stdout.includes('Confidential'));
  assert.ok(!home.exists('clients/acme/client.db'));

  const one = await run(['audit', '--client', 'globex']);
  assert.match(
    one.stdout,
    /3\. Do skills have a way in and out\? No\..*\n +\[Problem\] clients\/globex.*\n +Fix: Repair/,
  );
  assert.doesNotMatch(one.stdout, /clients\/acme/);
  assert.match((await run(['audit', '--client', 'nobody'])).stderr, /There is no client "nobody"/);

  for (const file of Object.keys(faulty)) fs.rmSync(home.path(file));
  fs.rmSync(home.path('clients/globex/skills'), { recursive: true });
  const clean = await run(['audit']);
  assert.deepEqual([clean.status, clean.stdout.match(/\? Yes\./g).length, model.requests.length], [0, 5, 0]);
});

test('steward audit finds a secret in any file of the prompt, and an edit that did not take effect', async (t) => {
  const { home, run } = await steward(t, {
    'steward.yaml': 'operators: [slack:U01OWNER]\n',
    'SOUL.md': 'Be kind.\n-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA\n-----END RSA PRIVATE KEY-----\n',
    'clients/acme/client.yaml': 'name: Acme\n',
    'clients/acme/memory/state.md': `- Deploy with ${KEY}\n`,
    'clients/acme/memory/private/slack-U1/MEMORY.md': `- My key is ${KEY}\n`,
  });
  const audited = async () => JSON.parse((await run(['audit', '--json'])).stdout);
  const answers = await audited();
  assert.deepEqual(codes(answers), [
    'secret SOUL.md',
    'secret clients/acme/memory/state.md',
    'secret clients/acme/memory/private/slack-U1/MEMORY.md',
  ]);
  assert.match(answers[0].findings[0].detail, /^Line 2 /);

  home.write('clients/acme/client.yaml', 'name: Acme\naprovers: []\n');
  assert.equal(codes(await audited()).at(-1), 'badSettings clients/acme/client.yaml:2');
});

test('the records show untried schedules, waiting cards and skills, and failures', async (t) => {
  const files = { 'clients/acme/workspace/old.md': 'old', 'clients/globex/client.db': 'not a database, by any means' };
  const { world, add, command } = await planner(t, { files, settings: { trials: {} } });
  const { registry } = world.bot.owner;
  const id = add({ cron: '0 9 29 2 *' }).id.slice(0, 6);
  for (const text of ['one', 'two', 'three']) {
    world.script({ status: 400 });
    const before = world.slack.messages.length;
    world.slack.mention(STAFF, ACME, text);
    await until('the failure', () => world.slack.messages.slice(before).some(({ channel }) => channel === ACME));
  }
  world.script({ calls: [['delete_file', { path: 'old.md' }]] });
  world.slack.mention(STAFF, ACME, 'delete it');
  await world.card('old.md');
  assert.deepEqual(codes(await audit(registry, 'acme')), [`untried acme/${id}`, 'failedRuns acme']);

  world.script({ text: 'A dry report' });
  await command(`schedules dry-run ${id}`);
  await world.sees('A dry report');
  const candidate: any = { id: 'abc', name: 'tides', folder: 'tides', hash: '0', state: 'staged', author: 'agent' };
  world.clock.advance(4 * DAY);
  world
    .client()
    .db.insert(skillCandidates)
    .values({ ...candidate, trigger: '', checks: {}, at: world.clock.now() - 4 * DAY })
    .run();
  const later = codes(await audit(registry));
  for (const found of ['waitingSkill tides', 'waitingCards acme', 'unreadable globex'])
    assert.ok(later.includes(found), `${later}`);
  assert.ok(!later.some((found) => found.startsWith('untried')));
});

test('the weekly report goes to operators once, only when needed, and across restarts', async (t) => {
  const many = Object.fromEntries(
    Array.from({ length: 30 }, (_, n) => [`clients/c${n}/client.yaml`, `name: Firm ${n}\n`]),
  );
  const world = await createWorld(t, { files: many, settings: { weekly_report: true, review_channel: 'slack:C0OPS' } });
  const next = () => getState(world.bot.owner.registry.install, 'weekly-report');
  const first = await until('the first date', next);
  world.clock.advance(7 * DAY + HOUR);
  const second = await until('a quiet week', () => next() !== first && next());
  await world.settle();
  assert.deepEqual(world.shown('Weekly report'), []);

  await world.stop();
  for (const id of Object.keys(many)) world.home.write(id.replace('client.yaml', 'memory/MEMORY.md'), FULL);
  world.home.write('clients/globex/skills/systems/lost/notes.md', '');
  await world.start();
  assert.equal(next(), second);
  // A stop in the middle of the audit leaves the report due. Until then, the event loop keeps turning.
  const { registry } = world.bot.owner;
  const stopping = new AbortController();
  let turns = 0;
  const context = () => (++turns < 30 ? setImmediate(context) : stopping.abort());
  context();
  await assert.rejects(audit(registry, undefined, stopping.signal), { name: 'AbortError' });
  await world.stop();

  world.clock.advance(30 * DAY);
  await world.start();
  await reportIfDue(world.bot.owner.registry, stopping.signal);
  const open = new AbortController().signal;
  await Promise.all([1, 2].map(() => reportIfDue(world.bot.owner.registry, open)));
  const report = await world.sees('Weekly report');
  assert.match(report.text, /31 things to act on.*lost.*And 23 more/s);
  assert.doesNotMatch(report.text, /Confidential/);
  assert.equal(report.channel, OPERATOR.replace('U', 'D'));
  await world.stop();
  await world.start();
  await reportIfDue(world.bot.owner.registry, open);
  await world.settle();
  assert.equal(world.shown('Weekly report').length, 1);
});
