// The kernel frees this lock when its process dies, so there is no stale lock to clear. It also frees it when the
// process closes any other handle on the file: nothing else in the owner may open it, not even to copy it.
import path from 'node:path';
import Database from 'better-sqlite3';
import { codeOf, messageOf, UserError } from '../util/errors.ts';

export const LOCK_FILE = 'steward.lock';

export interface Lock {
  release(): void;
}

/** Long enough for one of two simultaneous attempts to win. */
const CONTENTION_MS = 50;

// A handle that was garbage-collected would take its lock with it.
const held = new Set<Database.Database>();

/** Makes this process the owner of the home. Undefined when the home already has one. */
export function tryLock(home: string): Lock | undefined {
  const file = path.join(home, LOCK_FILE);
  let handle: Database.Database | undefined;
  try {
    handle = new Database(file, { timeout: CONTENTION_MS });
    handle.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    handle?.close();
    if (codeOf(error) === 'SQLITE_BUSY') return undefined;
    if (!codeOf(error)?.startsWith('SQLITE_')) throw error;
    throw new UserError(`Cannot lock ${file}: ${messageOf(error)}. It must be an empty file that you can write to.`);
  }
  const locked = handle;
  held.add(locked);
  return {
    release() {
      held.delete(locked);
      locked.close();
    },
  };
}
