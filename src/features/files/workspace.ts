// Resolves a path from the model to a file. Checks use real paths, so a symlink cannot escape the workspace.

import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Audience, privateFolder, type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import { isWithin } from '../../core/subprocess/host-paths.ts';
import { codeOf, UserError } from '../../core/util/errors.ts';
import { isMissing, listFolder, tryFileOperation } from '../../core/util/files.ts';
import { type FileKey, readEntries } from './versions.ts';

export type FileAccess = { client: { folder: string }; scope: Scope };

/** A resolved path. The audience is that of the folder that holds the file, after following symlinks. */
export interface Location extends FileKey {
  /** The path as the model writes it; `.` for the root. */
  name: string;
  /** The absolute path on the host, with all symlinks followed. Never shown to the model or a user. */
  real: string;
  /** Like `real`, but a symlink in the last segment is not followed. */
  entry: string;
}

export const SHARED_SCOPE: Scope = { audience: 'shared', clientFacing: true };

const PRIVATE = 'private';
const SHARED = 'shared';
const OUTSIDE = 'That path is outside the workspace. Use a path relative to it.';

/** The real path of something that may not exist yet. */
function resolveLinks(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  const entry = path.join(resolveLinks(path.dirname(file)), path.basename(file));
  if (fs.lstatSync(entry, { throwIfNoEntry: false })) throw new UserError('That path leads through a broken link.');
  return entry;
}

const seesTeam = ({ scope }: FileAccess): boolean => visibleAudiences(scope).includes('team');

function segmentsOf(given: string): string[] {
  if (given.includes('\0')) throw new UserError('A path cannot hold a NUL character.');
  const segments = path.posix
    .normalize(given.replaceAll('\\', '/'))
    .split('/')
    .filter((segment) => segment && segment !== '.');
  if (path.win32.isAbsolute(given) || segments[0] === '..') throw new UserError(OUTSIDE);
  return segments;
}

function resolveUnder(root: string, audience: Audience, segments: string[], name: string): Location {
  const inside = (real: string) => {
    if (!isWithin(real, root)) throw new UserError(OUTSIDE);
    return real;
  };
  // Each segment is checked before the next is resolved, so that errors reveal nothing about outside files.
  let entry = root;
  let real = inside(resolveLinks(root));
  fs.mkdirSync(root, { recursive: true });
  for (const segment of segments) {
    entry = path.join(real, segment);
    real = inside(resolveLinks(entry));
  }
  return { name: name || '.', real, entry, ...keyOf(audience, path.relative(root, real).split(path.sep)) };
}

/** The shared folder lies inside the team's. */
const keyOf = (audience: Audience, segments: string[]): FileKey =>
  audience === 'team' && segments[0] === SHARED
    ? { audience: 'shared', relative: segments.slice(1).join('/') }
    : { audience, relative: segments.join('/') };

/** For a conversation that sees only the shared folder, that folder is the root and `shared/` is optional. */
const withoutPrefix = (segments: string[], access: FileAccess): string[] =>
  !seesTeam(access) && segments[0] === SHARED ? segments.slice(1) : segments;

// The workspace itself may be a symlink to another disk. The shared and private folders may not be symlinks.
function inWorkspace(segments: string[], access: FileAccess): Location {
  const workspace = resolveLinks(path.join(access.client.folder, 'workspace'));
  const root = seesTeam(access) ? workspace : path.join(workspace, SHARED);
  // A file here would look private without being so. An empty `private` folder is only a sandbox mount point.
  if (segments[0] === PRIVATE && !listFolder(path.join(root, PRIVATE)).length) {
    throw new UserError(`${PRIVATE}/ exists only in a direct message.`);
  }
  return resolveUnder(root, seesTeam(access) ? 'team' : 'shared', withoutPrefix(segments, access), segments.join('/'));
}

/** The locations that a path can refer to. In a DM these are the workspace's file and the person's private file. */
export function possibleLocations(given: string, access: FileAccess): [Location] | [common: Location, own: Location] {
  const segments = segmentsOf(given);
  const { audience } = access.scope;
  const own = privateFolder(audience);
  if (!own || !segments.length) return [inWorkspace(segments, access)];
  const inOwn = (rest: string[]) =>
    resolveUnder(path.join(resolveLinks(access.client.folder), own), audience, rest, [PRIVATE, ...rest].join('/'));
  if (segments[0] === PRIVATE) return [inOwn(segments.slice(1))];
  return [inWorkspace(segments, access), inOwn(withoutPrefix(segments, access))];
}

/** In a DM, a path that is not in the workspace resolves to the private folder, so new files are private. */
export function resolveWorkspacePath(given: string, access: FileAccess): Location {
  const [common, own] = possibleLocations(given, access);
  return own && !fs.existsSync(common.real) ? own : common;
}

export interface Entry extends Location {
  isFolder: boolean;
}

const SKIPPED_FOLDERS = new Set(['.git', 'node_modules']);
/** Sorting more names than this would block the event loop. */
const MAX_SORTED = 10_000;

async function* childrenOf(folder: Location, access: FileAccess): AsyncGenerator<Entry> {
  const children: fs.Dirent[] = [];
  for await (const child of readEntries(folder.real)) children.push(child);
  if (children.length <= MAX_SORTED) children.sort((a, b) => (a.name < b.name ? -1 : 1));
  const resolved = (name: string) =>
    tryFileOperation(() => {
      const at = resolveWorkspacePath(name, access);
      return { ...at, isFolder: fs.statSync(at.real).isDirectory() };
    });
  const atRoot = folder.name === '.';
  for (const [index, child] of children.entries()) {
    if (index % 500 === 499) await setImmediate();
    if (atRoot && child.name === PRIVATE) continue;
    // In the shared root, a folder that is itself called shared needs the optional prefix.
    const prefixed = atRoot && child.name === SHARED && !seesTeam(access);
    const name = prefixed ? `${SHARED}/${SHARED}` : path.posix.join(folder.name, child.name);
    const real = path.join(folder.real, child.name);
    const key = keyOf(folder.audience, path.posix.join(folder.relative, child.name).split('/'));
    const found = child.isSymbolicLink()
      ? resolved(name)
      : { name, real, entry: real, ...key, isFolder: child.isDirectory() };
    if (found) yield found;
  }
  const own = atRoot && resolved(PRIVATE);
  if (own) yield own;
}

/** Yields the file at a path, or a folder's contents breadth first. Symlinks to folders are not entered. */
export async function* walk(given: string, access: FileAccess): AsyncGenerator<Entry> {
  const start = resolveWorkspacePath(given, access);
  if (!fs.statSync(start.real).isDirectory()) return yield { ...start, isFolder: false };
  const isFolder = ({ real }: Location) => tryFileOperation(() => fs.statSync(real).isDirectory());
  const folders = possibleLocations(given, access).filter(isFolder);
  for (const folder of folders) {
    for await (const found of childrenOf(folder, access)) {
      if (found.isFolder && found.real === found.entry && !SKIPPED_FOLDERS.has(path.basename(found.real)))
        folders.push(found);
      yield found;
    }
  }
}

const ERROR_MESSAGES: Record<string, string> = {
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

/** Runs `action` on a resolved path. System errors are reworded, because their messages contain host paths. */
export async function atPath<T>(
  given: string,
  access: FileAccess,
  action: (at: Location) => T | Promise<T>,
): Promise<T> {
  try {
    return await action(resolveWorkspacePath(given, access));
  } catch (error) {
    const code = codeOf(error);
    if (!code) throw error;
    throw new UserError(ERROR_MESSAGES[code] ?? `The file system refused (${code}).`);
  }
}

/** The `grantTarget` of a tool that acts on one file. */
export const grantedPath = ({ path: given }: { path: string }, access: FileAccess): Promise<{ path: string }> =>
  atPath(given, access, ({ name }) => ({ path: name }));
