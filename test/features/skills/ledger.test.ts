import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { DAY, localDate } from '../../../src/core/util/clock.ts';
import { recordOf } from '../../../src/features/skills/ledger.ts';
import { LEAD, STAFF } from '../../support/world.ts';
import { createShelf, liveFile, skillOf } from './shelf.ts';

const LIVE = liveFile('tides');
const options = { settings: { timezone: 'UTC' }, files: { [LIVE]: skillOf('tides', 'Use Dover.') } };

test('every version is logged, compared, shown as of its day and brought back', async (t) => {
  const world = await createShelf(t, options);
  const { home, run, clock } = world;
  await run('');
  const firstDay = localDate(clock.now(), 'UTC');
  clock.advance(2 * DAY);
  await run(`promote ${world.stage('tides', 'Use Newlyn.').id} a | better datum`);
  assert.match(
    home.read('skills/audit-log.md'),
    /tides \| promoted \| \w{8} → \w{8} \| a checkpoint \| gates passed.* \| slack:U0OPERATOR \| a \\\| better datum/,
  );

  home.write('skills/systems/tides/.SKILL.md.swp', 'x');
  assert.match(await run('verify'), /match the ledger/);
  home.write(LIVE, skillOf('tides', 'Use Leith.'));
  await assert.rejects(run('verify'), /tides\W+differs/);
  assert.match(await run('history tides'), /edited by hand.*promoted.*staged.*added by hand/s);
  assert.match(await run('diff tides'), /-1\. Use Newlyn.*\+1\. Use Leith/s);
  assert.match(await run(`at ${firstDay} tides`), /Dover/);
  assert.match(await run('at 2001-01-01'), /Nothing is on record/);
  await assert.rejects(run('at 2026-02-30'), /YYYY-MM-DD/);

  await assert.rejects(run('rollback tides', LEAD), /Only an operator/);
  await assert.rejects(run('rollback tides Acme hated it'), /names a client/);
  for (const _ of ['first', 'again after a crash']) await run('rollback tides', undefined, { key: 'one event' });
  assert.match(home.read(LIVE), /Newlyn/);
  await run('rollback tides');
  assert.match(home.read(LIVE), /Dover/);
  await assert.rejects(run('rollback tides'), /no earlier version/);

  home.write('skills/audit-log.md', 'A note of mine.');
  fs.rmSync(home.path('skills/systems/tides'), { recursive: true });
  await run('rollback tides');
  assert.match(home.read(LIVE), /Dover/);
  const kept = world
    .list('skills/promoted')
    .map((one) => home.read(`skills/promoted/${one}${one.endsWith('.md') ? '' : '/SKILL.md'}`));
  for (const text of ['Dover', 'Newlyn', 'Leith', 'A note of mine.']) assert.ok(kept.join().includes(text), text);
});

test("a merge is undone whole, and a client's archived skill is restored over the shared one", async (t) => {
  const own = liveFile('tides', 'clients/acme/skills');
  const files = {
    ...options.files,
    [liveFile('ebbs')]: skillOf('ebbs', 'Use Hull.'),
    [own]: skillOf('tides', 'Ours.'),
  };
  const world = await createShelf(t, { files });
  const { home, run } = world;
  await assert.rejects(run('archive tides', STAFF), /approvers/);
  await run('archive tides Acme has moved', LEAD);
  const merges = { ebbs: recordOf(world.shared(), 'ebbs')?.hash };
  await run(`promote ${world.stage('tides', 'Use both.', { merges }).id}`);
  assert.deepEqual(world.list('skills/systems'), ['tides']);
  await run('rollback tides');
  await run('restore tides', LEAD);
  for (const [file, text] of Object.entries(files)) assert.equal(home.read(file), text);
  assert.doesNotMatch(home.read('skills/audit-log.md'), /Acme/);
});
