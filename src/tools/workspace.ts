// The one way from a path that the model gave to a file. It decides on real paths, so no link leads out.
import fs from 'node:fs';
import path from 'node:path';
import { privateFolder, visibleAudiences } from '../base/audience.ts';
import { codeOf, UserError } from '../base/errors.ts';
import { isMissing, listFolder } from '../store/files.ts';
import type { ToolContext } from './tool.ts';

export type Reach = Pick<ToolContext, 'scope'> & { client: { folder: string } };

export interface Location {
  /** The path as the model writes it; `.` for the root. */
  name: string;
  /** Where it is on the host, with every link followed. Never shown. */
  real: string;
  /** The same, but a link at the very end is not followed. */
  entry: string;
}

const PRIVATE = 'private';
const OUTSIDE = 'That path is outside the workspace. Use a path relative to it.';

/** The real path of something that may not exist yet. */
function follow(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  const entry = path.join(follow(path.dirname(file)), path.basename(file));
  if (fs.lstatSync(entry, { throwIfNoEntry: false })) throw new UserError('That path leads through a broken link.');
  return entry;
}

// An operator may link the workspace to another disk. Its shared folder and a private folder are never links.
function rootOf(segments: string[], { client, scope }: Reach): { root: string; rest: string[] } {
  const own = privateFolder(scope.audience);
  if (own && segments[0] === PRIVATE) return { root: path.join(follow(client.folder), own), rest: segments.slice(1) };
  const workspace = follow(path.join(client.folder, 'workspace'));
  const seesTeam = visibleAudiences(scope).includes('team');
  const root = seesTeam ? workspace : path.join(workspace, 'shared');
  // A file written there would look private and be nothing of the kind. An empty one is a command's mount point.
  if (segments[0] === PRIVATE && !listFolder(path.join(root, PRIVATE)).length) {
    throw new UserError(`${PRIVATE}/ exists only in a direct message.`);
  }
  return { root, rest: !seesTeam && segments[0] === 'shared' ? segments.slice(1) : segments };
}

export function locate(given: string, reach: Reach): Location {
  if (given.includes('\0')) throw new UserError('A path cannot hold a NUL character.');
  const segments = path.posix
    .normalize(given.replaceAll('\\', '/'))
    .split('/')
    .filter((segment) => segment && segment !== '.');
  if (path.win32.isAbsolute(given) || segments[0] === '..') throw new UserError(OUTSIDE);
  const { root, rest } = rootOf(segments, reach);
  const inside = (real: string) => {
    if (real !== root && !real.startsWith(root + path.sep)) throw new UserError(OUTSIDE);
    return real;
  };
  // Each step is checked before the next, so that not even an error tells what lies outside.
  let entry = root;
  let real = inside(follow(root));
  fs.mkdirSync(root, { recursive: true });
  for (const segment of rest) {
    entry = path.join(real, segment);
    real = inside(follow(entry));
  }
  return { name: segments.join('/') || '.', real, entry };
}

export interface Entry extends Location {
  stat: fs.Stats;
}

const UNWALKED = new Set(['.git', 'node_modules']);

function childNames(folder: Location, { scope }: Reach): string[] {
  const names = listFolder(folder.real).map(({ name }) => name);
  return folder.name === '.' && privateFolder(scope.audience) ? [...new Set([...names, PRIVATE])] : names;
}

/** What is under a folder, nearest first. Links to folders are not entered, and what is out of reach is left out. */
export function* walk(start: Location, reach: Reach): Generator<Entry> {
  const folders = [start];
  for (const folder of folders) {
    for (const child of attempt(() => childNames(folder, reach)) ?? []) {
      const found = attempt(() => {
        const name = path.posix.join(folder.name, child);
        // In the shared root, a folder that is itself called shared needs the optional prefix.
        const prefixed = name === 'shared' && !visibleAudiences(reach.scope).includes('team');
        const location = locate(prefixed ? 'shared/shared' : name, reach);
        return { ...location, stat: fs.statSync(location.real) };
      });
      if (!found) continue;
      if (found.stat.isDirectory() && found.real === found.entry && !UNWALKED.has(child)) folders.push(found);
      yield found;
    }
  }
}

/** The result, or undefined when the file is out of reach, unreadable or gone. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof UserError || codeOf(error)) return undefined;
    throw error;
  }
}

const CAUSES: Record<string, string> = {
  ENOENT: 'There is no such file or folder.',
  ENOTDIR: 'Part of that path is a file, not a folder.',
  EISDIR: 'That is a folder, not a file.',
  EACCES: 'Permission denied.',
  EPERM: 'Permission denied.',
  EROFS: 'The disk is read-only.',
  ENOSPC: 'The disk is full.',
  ELOOP: 'That path leads through a loop of links.',
  ENAMETOOLONG: 'That name is too long.',
};

/** Runs `action` on a path. A system error, which would name the host's folders, comes out in plain words. */
export async function atPath<T>(given: string, reach: Reach, action: (at: Location) => T | Promise<T>): Promise<T> {
  try {
    return await action(locate(given, reach));
  } catch (error) {
    const code = codeOf(error);
    if (!code) throw error;
    throw new UserError(CAUSES[code] ?? `The file system refused (${code}).`);
  }
}
