import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import zlib from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { assertHomeUsable } from '../../../src/core/cli/unfit-home.ts';
import { openDatabase } from '../../../src/core/store/database.ts';
import { tryLock } from '../../../src/core/store/lock.ts';
import { migrationCopies } from '../../../src/core/store/migrations.ts';
import { systemClock } from '../../../src/core/util/clock.ts';
import { backUp } from '../../../src/features/backup/backup.ts';
import { exportClient, unpackClient } from '../../../src/features/backup/export-client.ts';
import { newLabel } from '../../../src/features/backup/format.ts';
import { restore } from '../../../src/features/backup/restore.ts';
import { headerOf } from '../../../src/features/backup/tar.ts';
import { writeArchive } from '../../../src/features/backup/write.ts';
import { scratch } from '../../support/scratch.ts';
import { say, treeOf } from './support.ts';

const WORK = 'clients/acme/workspace';
const save = (home, file) => backUp(home.dir, file, Date.now(), say);
const bring = (file, home) => restore(home, file, systemClock, say);

test('odd names, links and modes come back, and what is left out does not', async () => {
  const kept = ['line\nbreak', ' 报告 😀.md', '-rf', 'a\\b=c', `${'deep/'.repeat(60)}x`, 'n'.repeat(255), 'client.db'];
  const home = scratch({ '.env': 'KEY=1', ...Object.fromEntries(kept.map((name) => [`${WORK}/${name}`, name])) });
  const [out, elsewhere] = [scratch(), scratch({ 'voice.md': 'far away', 'secret.txt': 'not ours' })];
  home.write(`${WORK}/big.bin`, randomBytes(2_500_001));
  home.write(`${WORK}/empty`, '');
  fs.mkdirSync(home.path(`${WORK}/hollow`));
  fs.writeFileSync(Buffer.from(home.path(`${WORK}/caf\xe9`), 'latin1'), 'not UTF-8');
  fs.chmodSync(home.path('.env'), 0o600);
  fs.utimesSync(home.path('.env'), 1000, 1000);
  fs.symlinkSync(elsewhere.path('secret.txt'), home.path(`${WORK}/out`));
  fs.symlinkSync('nowhere\n文', home.path(`${WORK}/broken`));
  fs.symlinkSync(home.dir, home.path('clients/acme/loop'));
  const expected = { ...treeOf(home.dir), 'clients/far/': '', 'clients/far/voice.md': 'far away' };
  expected['clients/far/secret.txt'] = 'not ours';
  fs.symlinkSync(elsewhere.dir, home.path('clients/far'));
  execFileSync('mkfifo', [home.path(`${WORK}/pipe`)]);
  for (const name of ['steward.lock', 'steward.sock', 'chat.log', '.cache/a', 'clients/acme/.trial/a', 'backups/a'])
    home.write(name, '');
  await save(home, home.path('earlier.bin'));

  const { notes } = await save(home, out.path('a.tgz'));
  assert.deepEqual(notes, [say.notes.link(`${WORK}/out`)]);
  assert.equal(fs.statSync(out.path('a.tgz')).mode & 0o777, 0o600);
  assert.match(execFileSync('tar', ['tzf', out.path('a.tgz')]).toString(), /^data\/\.env$/m);
  await bring(out.path('a.tgz'), out.path('home'));
  const { 'steward.db': db, 'steward.lock': _, 'steward.created': __, ...found } = treeOf(out.path('home')) as any;
  assert.ok(db);
  assert.deepEqual(found, expected);
  const { mode, mtimeMs } = fs.statSync(out.path('home/.env'));
  assert.deepEqual([mode & 0o777, mtimeMs], [0o600, 1_000_000]);
  assert.deepEqual(fs.readdirSync(out.dir), ['a.tgz', 'home']);
  await assert.rejects(save(home, home.path('.env')), /not such an archive/);
  await assert.rejects(save(scratch(), out.path('b.tgz')), /no Steward home/);
});

test('files that grow, shrink and vanish meanwhile leave a sound archive', async () => {
  const home = scratch(Object.fromEntries([...Array(100).keys()].map((n) => [`${WORK}/${n}`, 'x'])));
  const out = scratch();
  let context = 0;
  const churn = setInterval(() => {
    fs.rmSync(home.path(`${WORK}/${99 - (context++ % 100)}`), { force: true });
    home.write(`${WORK}/0-log`, Buffer.alloc(context % 2 ? 3e6 : 1.5e6, 'y'));
  }, 1);
  await save(home, out.path('a.tgz')).finally(() => clearInterval(churn));
  await bring(out.path('a.tgz'), out.path('home'));
  for (const content of Object.values<string>(treeOf(out.path(`home/${WORK}`)))) assert.doesNotMatch(content, /[^xy]/);
});

test('a cut, altered, foreign or newer archive is refused, as is a home in use or not empty', async () => {
  const home = scratch({
    'steward.yaml': 'timezone: UTC',
    'clients/acme/voice.md': 'calm',
    'z.bin': randomBytes(9000),
  });
  const out = scratch();
  await save(home, out.path('good'));
  const good = fs.readFileSync(out.path('good'));
  const tar = zlib.gunzipSync(good);
  const refused = async (bytes, why) => {
    if (bytes) out.write('bad', bytes);
    await assert.rejects(bring(out.path('bad'), out.path('home')), why);
    assert.deepEqual(fs.readdirSync(out.dir), ['bad', 'good']);
  };
  for (const length of [0, 5, 700, good.length >> 1, good.length - 1])
    await refused(good.subarray(0, length), /cut short|not a Steward/);
  for (const at of [600, good.length >> 1, good.length - 6])
    await refused(Buffer.from(good).fill(good[at] ^ 0x55, at, at + 1), /altered|not a Steward/);
  await refused(zlib.gzipSync(Buffer.from(tar.toString('latin1').replace('calm', 'loud'), 'latin1')), /manifest/);
  await refused(zlib.gzipSync(tar.subarray(0, tar.indexOf('manifest.jsonl'))), /cut short/);
  const entry = (name, more = {}) => headerOf({ name, type: 'File', mode: 0o644, mtime: 0, size: 0, ...more });
  const start = Buffer.concat([tar.subarray(0, 1024), entry('data', { type: 'Directory' })]);
  const link = entry('data/link', { type: 'SymbolicLink', target: out.dir });
  for (const entries of [[entry('data/../up')], [link, entry('data/link/through')]])
    await refused(zlib.gzipSync(Buffer.concat([start, ...entries])), /out of place/);
  for (const later of [{ format: 2 }, { schemas: { install: 1, client: 999 } }]) {
    fs.rmSync(out.path('bad'));
    await writeArchive({ kind: 'home', folder: home.dir, label: { ...newLabel(0), ...later } }, out.path('bad'), say);
    await refused(undefined, /newer Steward/);
  }
  fs.rmSync(out.path('bad'));
  await exportClient({ id: 'acme', folder: home.path('clients/acme') }, out.path('bad'));
  await refused(undefined, /steward client import/);

  const before = treeOf(home.dir);
  await assert.rejects(bring(out.path('good'), home.dir), /not empty: it holds clients, steward.yaml/);
  assert.deepEqual(treeOf(home.dir), before);
  const used = scratch();
  const lock = tryLock(used.dir);
  await assert.rejects(bring(out.path('good'), used.dir), /in use/);
  lock.release();
  await bring(out.path('good'), used.dir);
  assert.equal(used.read('clients/acme/voice.md'), 'calm');
});

test('a client is packed with or without its secrets, and unpacked whole or not at all', async () => {
  const from = scratch({ 'voice.md': 'calm', '.env': 'A=1', 'mcp/a.login.json': '{}', 'browser/team/Cookies': 'c' });
  const [client, out] = [{ id: 'acme', folder: from.dir }, scratch()];
  await exportClient(client, out.path('all'), { secrets: true });
  await exportClient(client, out.path('plain'));
  assert.equal((await unpackClient(out.path('all'), out.path('a'))).id, 'acme');
  assert.deepEqual(treeOf(out.path('a')), treeOf(from.dir));
  await unpackClient(out.path('plain'), out.path('b'));
  assert.deepEqual(treeOf(out.path('b')), { 'voice.md': 'calm' });
  await assert.rejects(unpackClient(out.path('all'), out.path('b')), /exists already/);
  fs.truncateSync(out.path('all'), fs.statSync(out.path('all')).size - 20);
  await assert.rejects(unpackClient(out.path('all'), out.path('c')), /cut short/);
  assert.deepEqual(fs.readdirSync(out.dir), ['a', 'all', 'b', 'plain']);
});

test('a database is copied before each migration, not migrated without a copy, and refused if newer', () => {
  const home = scratch({ 'm/0000.sql': "create table notes (text); insert into notes values ('v1');" });
  const folder = home.path('clients/acme');
  const open = () => openDatabase(`${folder}/client.db`, home.path('m')).$client.close();
  const notesIn = (file) => new Sqlite(file).prepare('select text from notes').pluck().get();
  const upgrade = (to) => home.write(`m/000${to}.sql`, `update notes set text = 'v${to}';`);
  fs.mkdirSync(folder, { recursive: true });
  open();
  assert.deepEqual(migrationCopies(folder), []);
  upgrade(2);
  home.write('clients/acme/backups', 'in the way');
  assert.throws(open, /Cannot open .*backups/);
  assert.equal(notesIn(`${folder}/client.db`), 'v1');
  fs.rmSync(`${folder}/backups`);
  for (const to of [2, 3, 4]) {
    upgrade(to);
    open();
  }
  assert.deepEqual(migrationCopies(folder).map(notesIn), ['v2', 'v3']);
  assert.equal(fs.statSync(migrationCopies(folder)[0]).mode & 0o777, 0o600);
  for (let n = 0; n < 500; n++) home.write(`m/1${n}.sql`, 'select 1;');
  open();
  assert.throws(() => assertHomeUsable(home.dir), /acme\/client\.db: a newer Steward wrote it/);
});
