// Recognises errors that mean a full disk or a damaged database.
import fs from 'node:fs';
import path from 'node:path';
import { codeOf, UserError } from '../util/errors.ts';
import { isEmptied } from './created-mark.ts';

export type FaultKind = 'full' | 'damaged';

/** A quota or a file size limit reaches SQLite as a failed write. */
const FULL = /^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_(WRITE|FSYNC|SHMSIZE|SHMOPEN))$/;
const DAMAGED = /^SQLITE_(NOTADB|CORRUPT)/;
/** More than one turn needs, so that work does not resume only to fail again. */
const ROOM_BYTES = 2 ** 20;

export const ROOM_PROBE = '.room';

export function faultOf(error: unknown): FaultKind | undefined {
  const code = codeOf(error) ?? '';
  if (FULL.test(code)) return 'full';
  if (DAMAGED.test(code)) return 'damaged';
  return error instanceof Error && error.cause ? faultOf(error.cause) : undefined;
}

/** Returns an empty list if the database is damaged, so that work on many clients can continue. */
export function unlessDamaged<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (faultOf(error) === 'damaged') return [];
    throw error;
  }
}

/** A limit on file size lets a new file be written while the databases cannot grow. */
function databasesMayGrow(folder: string, probe: string): boolean {
  const databases = fs.readdirSync(folder).filter((name) => /^(steward|client)\.db(-wal)?$/.test(name));
  const largest = Math.max(0, ...databases.map((name) => fs.statSync(path.join(folder, name)).size));
  try {
    fs.truncateSync(probe, largest + ROOM_BYTES);
    return true;
  } catch (error) {
    // Where files cannot be sparse, this asks for more room than is needed.
    return codeOf(error) !== 'EFBIG';
  }
}

/** Writes a test file, since a count of free blocks ignores quotas and file size limits. */
export function hasRoom(folder: string, shrinkDatabases = () => {}): boolean {
  const probe = path.join(folder, ROOM_PROBE);
  try {
    fs.writeFileSync(probe, Buffer.alloc(ROOM_BYTES, 1));
    if (databasesMayGrow(folder, probe)) return true;
    shrinkDatabases();
    return databasesMayGrow(folder, probe);
  } catch (error) {
    return faultOf(error) !== 'full';
  } finally {
    fs.rmSync(probe, { force: true });
  }
}

/** A database with a bad page opens as usual, so this marker file keeps it closed, even after a restart. */
export const damageMark = (database: string): string => `${database}.damaged`;

export function markDamaged(database: string): void {
  try {
    fs.writeFileSync(damageMark(database), '');
  } catch {
    // The damage will be detected again.
  }
}

/** An error that `faultOf` classifies as damage. */
export const damageError = (what: string): Error =>
  Object.assign(new Error(`${what}. See "A damaged database" in docs/operations.md.`), { code: 'SQLITE_CORRUPT' });

export const isKnownDamaged = (database: string): boolean => fs.existsSync(damageMark(database)) || isEmptied(database);

/** Call it before opening: SQLite deletes the log of an empty file, and that log may be all that is left. */
export function refuseDamaged(database: string): void {
  if (!isKnownDamaged(database)) return;
  const cause = damageError(isEmptied(database) ? 'it is empty or missing, and held data before' : 'it is damaged');
  throw new UserError(`Cannot open ${database}: ${cause.message}`, { cause });
}
