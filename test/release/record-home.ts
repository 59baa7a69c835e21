// Has the real bot write a home and a backup of it, into homes/<version>. Never run it again for a released version.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { create } from 'tar';
import { packageVersion } from '../../src/core/util/files.ts';
import { backUp } from '../../src/features/backup/backup.ts';
import { say } from '../features/backup/support.ts';
import { bodyWith, COLUMNS, NAME, trialRig } from '../features/learning/rig.ts';
import { until } from '../support/wait.ts';
import { ACME, GLOBEX, LEAD, OPERATOR, STAFF } from '../support/world.ts';
import { contentsOf, filesIn, KEPT_HOMES } from './kept-home.ts';

/** Long ago, so that the test shows from its first day that it does not depend on the date. */
const WRITTEN_AT = Date.parse('2026-03-02T08:00:00Z');

test('write the home of this version', async (t) => {
  const files = { 'clients/acme/workspace/old.txt': 'old', 'SOUL.md': 'You are brief.\n' };
  const rig = await trialRig(t, { files, start: false, settings: { budget: { monthly_usd: 100 } } });
  const { world } = rig;
  const { slack, home, clock } = world;
  clock.advance(WRITTEN_AT - clock.now());
  await world.start();

  await rig.work('the weekly report');
  await rig.work('the weekly report', GLOBEX);
  const promoted = await rig.propose(bodyWith(COLUMNS, 'Add a total.'));
  await rig.result(promoted);
  slack.press(OPERATOR, promoted, 'Promote');
  await until('the promotion', () => home.read(`skills/systems/${NAME}/SKILL.md`).includes('Add a total'));
  const candidate = await rig.propose(bodyWith(COLUMNS, 'Add a total. Read it once.'));
  await rig.result(candidate);

  const steps = [];
  rig.main = () => steps.shift() ?? { text: 'Noted.' };
  slack.command(STAFF, ACME, '/remember', 'The launch colour is teal, 青色.');
  await until('the fact', () => home.exists('clients/acme/memory/MEMORY.md'));
  const { ts: thread } = slack.mention(STAFF, ACME, 'The venue is the Zeppelin hall.');
  await world.sees('Noted.');
  steps.push({ text: 'Kept between us.' });
  slack.dm(LEAD, 'My own note is about marzipan.');
  await world.sees('Kept between us.');

  const standup = { name: 'standup', prompt: 'List the open work.', cron: '0 9 * * *' };
  steps.push({ calls: [['create_schedule', standup]] }, { text: 'It is set up.' });
  slack.mention(STAFF, ACME, 'every day at nine, list the open work');
  slack.press(LEAD, await world.card('standup'), 'Approve');
  await world.sees('It is set up.');

  steps.push({ calls: [['delete_file', { path: 'old.txt' }]] });
  slack.mention(STAFF, ACME, 'tidy up');
  await world.card('old.txt');
  await world.settle();
  await world.stop();

  const folder = path.join(KEPT_HOMES, packageVersion());
  fs.mkdirSync(folder, { recursive: true });
  fs.rmSync(path.join(folder, 'backup.tar.gz'), { force: true });
  await backUp(home.dir, path.resolve(folder, 'backup.tar.gz'), clock.now(), say);
  const contents = contentsOf(home.dir);
  for (const name of filesIn(home.dir))
    for (const place of [home.dir, process.cwd()]) assert.ok(!home.read(name).includes(place), `${name} has a path`);
  const archive = { file: path.join(folder, 'home.tar.gz'), cwd: home.dir, gzip: { level: 9 }, portable: true };
  await create(archive, Object.keys(contents));
  const facts = { at: clock.now(), thread, calls: world.model.requests.length, contents, slack: slack.messages };
  fs.writeFileSync(path.join(folder, 'facts.json'), `${JSON.stringify(facts)}\n`);
});
