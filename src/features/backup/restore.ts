import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { isClientId } from '../../core/clients/home.ts';
import { ID_FILE } from '../../core/clients/stable-ids.ts';
import { damageMark } from '../../core/store/faults.ts';
import { LOCK_FILE, type Lock, tryLock } from '../../core/store/lock.ts';
import { COPIES_FOLDER } from '../../core/store/migrations.ts';
import { RESTORING_PREFIX } from '../../core/store/restored.ts';
import type { Clock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder, packagePath, syncFolder } from '../../core/util/files.ts';
import type { Label } from './format.ts';
import { markClientUnconfirmed, markInstallUnconfirmed } from './mark-unconfirmed.ts';
import type { BackupMessages } from './messages.ts';
import { readArchive } from './read.ts';
import { isRegularFile, remove, withScratch } from './scratch.ts';

/** A home that holds only these counts as empty. */
const IGNORED_NAMES = [LOCK_FILE, COPIES_FOLDER, 'steward.sock', 'chat.log', '.cache', 'lost+found', '.DS_Store'];

const DATABASE_FILES = ['steward.db', 'steward.db-wal', 'steward.db-shm', 'steward.created'];

/** Whether everything in `file` is also in `original`, unchanged. */
function isCopy(file: string, original: string): boolean {
  const [stat, other] = [file, original].map((one) => fs.lstatSync(one, { throwIfNoEntry: false }));
  if (stat?.isDirectory() && other?.isDirectory())
    return listFolder(file).every(
      ({ name }) => name === ID_FILE || isCopy(path.join(file, name), path.join(original, name)),
    );
  if (!stat?.isFile() || !other?.isFile() || stat.size !== other.size) return false;
  return fs.readFileSync(file).equals(fs.readFileSync(original));
}

function isUnused(file: string): boolean {
  let sqlite: Sqlite.Database | undefined;
  try {
    sqlite = new Sqlite(file, { fileMustExist: true });
    const uses = 'SELECT 1 FROM spend UNION SELECT 1 FROM held UNION SELECT 1 FROM skill_candidates';
    return sqlite.prepare(uses).get() === undefined;
  } catch {
    return false;
  } finally {
    sqlite?.close();
  }
}

/** Almost any command fills a new home with the package's examples and a database. Unchanged, they may be replaced. */
const unchangedExamples = (home: string): string[] => [
  ...['skills', 'clients'].filter((name) => isCopy(path.join(home, name), packagePath(name))),
  ...(isUnused(path.join(home, 'steward.db')) ? DATABASE_FILES : []),
];

/** Locks the home. Throws if it is in use, or holds more than the archive and the unchanged examples. */
function lockEmptyHome(home: string, file: string, messages: BackupMessages, create: boolean): Lock | undefined {
  const locks = create || fs.existsSync(path.join(home, LOCK_FILE));
  const lock = locks ? tryLock(home) : undefined;
  if (locks && !lock) throw new UserError(messages.inUse(home));
  const examples = unchangedExamples(home);
  const names = listFolder(home)
    .map(({ name }) => name)
    .filter((name) => !examples.includes(name))
    .filter((name) => !IGNORED_NAMES.includes(name) && !name.startsWith(RESTORING_PREFIX))
    .filter((name) => path.resolve(home, name) !== path.resolve(file));
  if (names.length === 0) return lock;
  lock?.release();
  throw new UserError(messages.notEmpty(home, [...names.slice(0, 5), ...(names.length > 5 ? ['…'] : [])].join(', ')));
}

function prepare(folder: string, since: number, clock: Clock): void {
  const clients = listFolder(path.join(folder, 'clients'))
    .filter((entry) => entry.isDirectory() && isClientId(entry.name))
    .map(({ name }) => name)
    .filter((id) => !fs.existsSync(damageMark(path.join(folder, 'clients', id, 'client.db'))))
    .filter((id) => isRegularFile(path.join(folder, 'clients', id, 'client.db')));
  for (const id of clients) markClientUnconfirmed(path.join(folder, 'clients', id), since, clock);
  markInstallUnconfirmed(folder, clients, since, clock);
}

/** Moves the entries one by one, since the home may be a mount point, which cannot be replaced. */
function moveIn(folder: string, home: string): void {
  const moved: string[] = [];
  try {
    for (const { name } of listFolder(folder)) {
      fs.renameSync(path.join(folder, name), path.join(home, name));
      moved.push(name);
    }
  } catch (error) {
    for (const name of moved) fs.renameSync(path.join(home, name), path.join(folder, name));
    throw error;
  }
  syncFolder(home);
}

/** Nothing is written until the whole archive has been verified. */
export async function restore(home: string, file: string, clock: Clock, messages: BackupMessages): Promise<Label> {
  lockEmptyHome(home, file, messages, false)?.release();
  const { label } = await readArchive({ file, kind: 'home', messages });
  fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  const lock = lockEmptyHome(home, file, messages, true);
  try {
    for (const { name } of listFolder(home)) if (name.startsWith(RESTORING_PREFIX)) await remove(path.join(home, name));
    const fill = async (into: string) => {
      await readArchive({ file, kind: 'home', messages, into });
      prepare(into, label.at, clock);
      // A mounted volume may be writable and yet belong to another user.
      await fs.promises.chmod(home, 0o700).catch(() => {});
      for (const name of unchangedExamples(home)) await remove(path.join(home, name));
      moveIn(into, home);
    };
    await withScratch(home, fill, RESTORING_PREFIX);
    return label;
  } finally {
    lock?.release();
  }
}
