import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Environment } from '../config/environment.ts';
import { codeOf, messageOf, UserError } from '../util/errors.ts';
import { listFolder, packagePath, syncFolder, writeAtomically } from '../util/files.ts';
import { newId } from '../util/ids.ts';

export function resolveHome(env: Environment): string {
  // Service managers and compose files pass `~` on unexpanded.
  const chosen = env.STEWARD_HOME?.trim() || '~/.steward';
  return path.resolve(chosen.replace(/^~(?=$|[/\\])/, () => env.HOME || homedir()));
}

/** Makes the home private, and gives it the package's skills and example clients if it has no such folders. */
export function prepareHome(home: string): void {
  try {
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    makePrivate(home);
    for (const name of ['skills', 'clients']) seed(home, name);
  } catch (error) {
    throw new UserError(
      `Cannot use ${home} as Steward's home (${messageOf(error)}). Set STEWARD_HOME to a folder that you can write to.`,
    );
  }
}

function makePrivate(home: string): void {
  try {
    fs.chmodSync(home, 0o700);
  } catch (error) {
    // A mounted volume may be writable and yet belong to another user.
    if (codeOf(error) !== 'EPERM') throw error;
  }
}

/** Copies a folder from the package. It is renamed into place, since an existing folder is never copied again. */
function seed(home: string, name: string): void {
  const target = path.join(home, name);
  if (fs.existsSync(target) || !fs.existsSync(packagePath(name))) return;
  const prefix = `.copying-${name}-`;
  const partial = path.join(home, prefix + newId());
  try {
    copyDurably(packagePath(name), partial);
    fs.renameSync(partial, target);
    syncFolder(home);
  } catch (error) {
    // Another command may have got there first.
    if (!fs.existsSync(target)) throw error;
  }
  for (const entry of listFolder(home).filter((one) => one.name.startsWith(prefix))) {
    try {
      fs.rmSync(path.join(home, entry.name), { recursive: true, force: true });
    } catch (error) {
      // Another command is still copying into it, and will clean up itself.
      if (codeOf(error) !== 'ENOTEMPTY') throw error;
    }
  }
}

function copyDurably(from: string, to: string): void {
  fs.mkdirSync(to);
  for (const entry of listFolder(from)) {
    const [source, copy] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.isDirectory()) copyDurably(source, copy);
    else writeAtomically(copy, fs.readFileSync(source), fs.statSync(source).mode | 0o200);
  }
}

/** Whether a folder in `clients/` with this name is a client's. */
export const isClientId = (id: string): boolean => /^[^./\\\0][^/\\\0]*$/.test(id) && id !== '_template';
