// Almost any command fills a new home with the package's examples. Those must not block a restore.
import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { ID_FILE } from '../../core/clients/stable-ids.ts';
import { listFolder, packagePath } from '../../core/util/files.ts';

const DATABASE = ['steward.db', 'steward.db-wal', 'steward.db-shm', 'steward.created'];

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

/** The names in the home that hold only unchanged examples or an unused database. */
export const untouchedSeeds = (home: string): string[] => [
  ...['skills', 'clients'].filter((name) => isCopy(path.join(home, name), packagePath(name))),
  ...(isUnused(path.join(home, 'steward.db')) ? DATABASE : []),
];
