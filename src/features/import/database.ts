import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Database from 'better-sqlite3';
import { leftOut } from '../../core/chat/chat-export.ts';
import { messageOf } from '../../core/util/errors.ts';
import { fileStamp } from '../../core/util/files.ts';
import type { Fields } from '../../core/util/loose-json.ts';
import type { SourceItem } from './items.ts';

const ATTEMPTS = 5;

export interface DatabaseCopy {
  /** Empty where there is no such table. */
  columns(table: string): string[];
  rows(sql: string): Iterable<Fields>;
}

/** False if the database changed during every attempt. */
function copyConsistently(file: string, target: string): boolean {
  const parts = ['', '-wal', '-journal'];
  const stamp = () => parts.map((part) => fileStamp(file + part)).join();
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const before = stamp();
    for (const part of parts) {
      fs.rmSync(target + part, { force: true });
      if (!fs.existsSync(file + part)) continue;
      fs.copyFileSync(file + part, target + part, fs.constants.COPYFILE_FICLONE);
      fs.chmodSync(target + part, 0o600);
    }
    if (stamp() === before) return true;
  }
  return false;
}

/** Reads a temporary copy of the database and its WAL, since SQLite writes beside a database even to read it. */
export function* fromDatabase(
  root: string,
  name: string,
  read: (copy: DatabaseCopy) => Iterable<SourceItem>,
): Generator<SourceItem> {
  const file = path.join(root, name);
  if (!fs.existsSync(file)) return;
  const folder = fs.mkdtempSync(path.join(tmpdir(), 'steward-import-'));
  const remove = () => fs.rmSync(folder, { recursive: true, force: true });
  // The copy holds private chats, and must not outlive an interrupted import.
  process.once('exit', remove);
  let opened: Database.Database | undefined;
  try {
    if (!copyConsistently(file, path.join(folder, 'copy.db'))) return yield leftOut(name, 'busy');
    const db = new Database(path.join(folder, 'copy.db'));
    opened = db;
    // This also bounds what a sort holds in memory.
    db.pragma('cache_size = -2000');
    yield* read({
      columns: (table) => db.prepare('select name from pragma_table_info(?)').pluck().all(table) as string[],
      rows: (sql) => db.prepare(sql).iterate() as Iterable<Fields>,
    });
  } catch (error) {
    yield leftOut(name, 'unreadable', messageOf(error));
  } finally {
    opened?.close();
    process.off('exit', remove);
    remove();
  }
}
