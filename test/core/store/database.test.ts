import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { openDatabase } from '../../../src/core/store/database.ts';
import { scratch } from '../../support/scratch.ts';

const first = { 'm/0000_a.sql': "create table notes (text); insert into notes values ('kept');" };
const notesIn = (home) => {
  const sqlite = openDatabase(home.path('a.db'), home.path('m')).$client;
  const rows = sqlite.prepare('select * from notes').all();
  sqlite.close();
  return rows;
};

test('a later migration applies once, to the data that is there', () => {
  const home = scratch(first);
  notesIn(home);
  home.write('m/0001_b.sql', 'alter table notes add pinned default 0;');
  notesIn(home);
  assert.deepEqual(notesIn(home), [{ text: 'kept', pinned: 0 }]);
});

test('a migration that fails changes nothing', () => {
  const home = scratch(first);
  notesIn(home);
  home.write('m/0001_b.sql', 'delete from notes; alter table absent add pinned;');
  assert.throws(() => notesIn(home), /Cannot open .*a\.db: no such table/);
  fs.rmSync(home.path('m/0001_b.sql'));
  assert.deepEqual(notesIn(home), [{ text: 'kept' }]);
});

test('a file from a newer version is refused by name', () => {
  const home = scratch({ ...first, 'm/0001_b.sql': 'alter table notes add pinned;' });
  notesIn(home);
  fs.rmSync(home.path('m/0001_b.sql'));
  assert.throws(() => notesIn(home), /a newer Steward wrote it/);
});
