import fs from 'node:fs';
import Sqlite from 'better-sqlite3';

/** Overwrites the start of a database that nothing has open. */
export function spoilHeader(file) {
  new Sqlite(file).exec('PRAGMA wal_checkpoint(TRUNCATE)').close();
  fs.writeFileSync(file, fs.readFileSync(file).fill(0xab, 0, 200));
}
