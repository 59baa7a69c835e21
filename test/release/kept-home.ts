// What the script that writes a version's home shares with the test that opens it.
import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { sha256 } from '../../src/core/util/ids.ts';
import { isDatabase } from '../../src/features/backup/layout.ts';

export const KEPT_HOMES = 'test/release/homes';

export const filesIn = (home) =>
  fs
    .readdirSync(home, { recursive: true, encoding: 'utf8' })
    .filter((name) => fs.statSync(path.join(home, name)).isFile())
    .sort();

function rowCounts(file) {
  const sqlite = new Sqlite(file, { fileMustExist: true });
  try {
    const tables = sqlite.prepare(
      "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
    );
    const count = (table) => sqlite.prepare(`SELECT count(*) FROM "${table}"`).pluck().get();
    const counts = (tables.pluck().all() as string[]).sort().map((table) => [table, count(table)]);
    return Object.fromEntries(counts.filter(([, rows]) => rows));
  } finally {
    sqlite.close();
  }
}

/** A hash of each file, and the rows of each table that has any. Nothing may have the databases open. */
export function contentsOf(home) {
  const names = filesIn(home).filter((name) => !/\.db-(wal|shm)$/.test(name));
  const describe = (file, name) => (isDatabase(name) ? rowCounts(file) : sha256(fs.readFileSync(file, 'utf8')));
  return Object.fromEntries(names.map((name) => [name, describe(path.join(home, name), name)]));
}
