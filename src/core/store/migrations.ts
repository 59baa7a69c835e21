// `user_version` counts the migrations that a file has had.
import fs from 'node:fs';
import path from 'node:path';
import type Sqlite from 'better-sqlite3';
import { UserError } from '../util/errors.ts';
import { listFolder, packagePath, syncFolder } from '../util/files.ts';

/** The folder beside a database that holds its copies from before each migration. */
export const COPIES_FOLDER = 'backups';
export const NEWER = 'a newer Steward wrote it. Upgrade Steward; the file is unchanged.';

const COPIES_KEPT = 2;
const COPY = /^before-migration-\d+\.db(\.partial)?$/;

const scriptsIn = (folder: string): string[] =>
  fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.sql'))
    .sort();

export const knownVersion = (kind: 'install' | 'client'): number => scriptsIn(packagePath(`migrations/${kind}`)).length;

/** The copies of the database in `folder`, oldest first. */
export const migrationCopies = (folder: string): string[] =>
  listFolder(path.join(folder, COPIES_FOLDER))
    .filter(({ name }) => COPY.test(name))
    .map(({ name }) => path.join(folder, COPIES_FOLDER, name));

/** The name for a database that a restore has replaced. It may be the only record of what happened since the backup. */
export const damagedCopyName = (at: number): string => `damaged-${Math.round(at)}.db`;

export const damagedCopyNames = (folder: string): string[] =>
  listFolder(path.join(folder, COPIES_FOLDER)).flatMap(({ name }) => (/^damaged-\d+\.db$/.test(name) ? name : []));

function keepCopy(sqlite: Sqlite.Database, version: number): void {
  const beside = path.dirname(sqlite.name);
  const copy = path.join(beside, COPIES_FOLDER, `before-migration-${String(version).padStart(4, '0')}.db`);
  const partial = `${copy}.partial`;
  fs.mkdirSync(path.dirname(copy), { recursive: true, mode: 0o700 });
  try {
    fs.writeFileSync(partial, '', { mode: 0o600 });
    sqlite.prepare('VACUUM INTO ?').run(partial);
    fs.writeFileSync(partial, '', { flag: 'a', flush: true });
    fs.renameSync(partial, copy);
  } finally {
    fs.rmSync(partial, { force: true });
  }
  syncFolder(path.dirname(copy));
  const others = migrationCopies(beside).filter((file) => file !== copy);
  for (const file of others.reverse().slice(COPIES_KEPT - 1)) fs.rmSync(file);
}

/** Copies the database, then applies all pending migrations in one transaction. */
export function migrate(sqlite: Sqlite.Database, folder: string): void {
  const scripts = scriptsIn(folder);
  const version = () => sqlite.pragma('user_version', { simple: true }) as number;
  const found = version();
  if (found > scripts.length) throw new Error(NEWER);
  if (found === scripts.length) return;
  if (found > 0) keepCopy(sqlite, found);
  sqlite
    .transaction(() => {
      for (const name of scripts.slice(version())) sqlite.exec(fs.readFileSync(path.join(folder, name), 'utf8'));
      sqlite.pragma(`user_version = ${scripts.length}`);
    })
    .immediate();
  // An older Steward reads the version from the file's header, not from the write-ahead log.
  if (found > 0) sqlite.pragma('wal_checkpoint(PASSIVE)');
}

function versionInHeader(file: string): number {
  const header = Buffer.alloc(100);
  let handle: number | undefined;
  try {
    handle = fs.openSync(file, 'r');
    fs.readSync(handle, header);
  } catch {
    // A file that cannot be read stops only its own client, and is reported when that has work.
  } finally {
    if (handle !== undefined) fs.closeSync(handle);
  }
  return header.toString('latin1', 0, 15) === 'SQLite format 3' ? header.readInt32BE(60) : 0;
}

/**
 * Reads each client database's header. Call it before opening any: closing a handle drops the process's locks on the
 * file.
 */
export function refuseNewerClients(home: string): void {
  const known = knownVersion('client');
  for (const { name } of listFolder(path.join(home, 'clients'))) {
    const file = path.join(home, 'clients', name, 'client.db');
    if (!name.startsWith('.') && fs.existsSync(file) && versionInHeader(file) > known)
      throw new UserError(`Cannot open ${file}: ${NEWER}`);
  }
}
