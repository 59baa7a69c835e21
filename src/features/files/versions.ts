// Earlier versions of workspace files, as plain files: versions/<audience>/<the file's path>/<time><extension>.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Audience, privateFolder } from '../../core/chat/audience.ts';
import { DAY } from '../../core/util/clock.ts';
import { codeOf } from '../../core/util/errors.ts';
import { isMissing, listFolder, MB, writeAtomically } from '../../core/util/files.ts';
import type { Address } from '../../core/util/ids.ts';

export const VERSIONS_FOLDER = 'versions';
export const MAX_VERSION_MB = 50;
const VERSION_DAYS = 90;
/** The limit is per audience, so that a guest's edits cannot evict the team's versions. */
const VERSIONS_TOTAL_MB = 1000;

type ClientFolder = { folder: string };

export interface FileKey {
  audience: Audience;
  /** The path within the audience's folder. */
  relative: string;
}

export interface StoredFile extends FileKey {
  /** The path as a team member writes it. */
  name: string;
  /** The absolute path on the host. */
  real: string;
  size: number;
  /** For an earlier version, when it was replaced. */
  keptAt?: number;
}

export type Version = StoredFile & { keptAt: number };

/** How long versions are kept. A client's retention settings can shorten this but not extend it. */
export const versionDays = (retention: { days?: number; file_days?: number }): number =>
  Math.min(retention.file_days ?? retention.days ?? VERSION_DAYS, VERSION_DAYS);

const nameOf = ({ audience, relative }: FileKey): string =>
  audience === 'team' ? relative : `${audience === 'shared' ? 'shared' : 'private'}/${relative}`;

const versionsRoot = ({ folder }: ClientFolder, audience: Audience): string =>
  path.join(folder, VERSIONS_FOLDER, privateFolder(audience) ?? audience);

const formatTimestamp = (at: number): string => new Date(at).toISOString().replace(/[-:.]/g, '');

function parseTimestamp(fileName: string): number | undefined {
  const iso = fileName.replace(/^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\d)(\d{3})Z.*$/s, '$1-$2-$3:$4:$5.$6Z');
  return (iso !== fileName && Date.parse(iso)) || undefined;
}

/** One file's earlier versions, newest first. */
export function versionsOf(client: ClientFolder, file: FileKey): Version[] {
  const folder = path.join(versionsRoot(client, file.audience), file.relative);
  const { audience, relative } = file;
  return listFolder(folder)
    .reverse()
    .flatMap((entry) => {
      const [real, keptAt] = [path.join(folder, entry.name), parseTimestamp(entry.name)];
      if (!entry.isFile() || !keptAt) return [];
      return [{ audience, relative, name: nameOf(file), real, size: fs.statSync(real).size, keptAt }];
    });
}

export const sameBytes = (one: string, other: string): boolean =>
  fs.statSync(one).size === fs.statSync(other).size && fs.readFileSync(one).equals(fs.readFileSync(other));

export const isTooLargeToKeep = (file: string): boolean =>
  (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_VERSION_MB * MB;

/** Stores the file at `source` as the newest earlier version of `file`. Returns false if it is too large. */
export function keepVersion(client: ClientFolder, file: FileKey, source: string, now: number): boolean {
  if (isTooLargeToKeep(source)) return false;
  const [latest] = versionsOf(client, file);
  // The name must sort last, even within one millisecond or after the clock was set back.
  const name = formatTimestamp(Math.max(now, (latest?.keptAt ?? 0) + 1)) + path.extname(file.relative).slice(0, 16);
  const target = path.join(versionsRoot(client, file.audience), file.relative, name);
  if (latest && sameBytes(latest.real, source)) fs.renameSync(latest.real, target);
  else writeAtomically(target, fs.readFileSync(source), 0o600);
  return true;
}

/** Streams a folder's entries. Yields nothing for a missing or unreadable folder. */
export async function* readEntries(folder: string): AsyncGenerator<fs.Dirent> {
  try {
    yield* await fs.promises.opendir(folder, { bufferSize: 256 });
  } catch (error) {
    if (!isMissing(error) && codeOf(error) !== 'EACCES') throw error;
  }
}

export interface TreeEntry {
  relative: string;
  real: string;
  stat: fs.Stats;
}

/** Walks a folder breadth first, without following symlinks. */
export async function* walkTree(root: string, skip = (_relative: string) => false): AsyncGenerator<TreeEntry> {
  const folders = [''];
  for (const folder of folders) {
    for await (const { name } of readEntries(path.join(root, folder))) {
      const relative = path.posix.join(folder, name);
      const real = path.join(root, relative);
      const stat = skip(relative) ? undefined : await fs.promises.lstat(real).catch(() => undefined);
      if (stat?.isDirectory()) folders.push(relative);
      if (stat) yield { relative, real, stat };
    }
  }
}

/** The team, the shared audience, and everyone who has a folder under `parent`. */
const audiencesIn = (parent: string): Audience[] => [
  'team',
  'shared',
  ...listFolder(path.join(parent, 'private')).map(
    ({ name }): Audience => `private:${name.replace('-', ':') as Address}`,
  ),
];

async function* keptVersions(client: ClientFolder, audience: Audience): AsyncGenerator<Version> {
  for await (const { relative, real, stat } of walkTree(versionsRoot(client, audience))) {
    const keptAt = parseTimestamp(path.basename(real));
    const file = { audience, relative: path.posix.dirname(relative) };
    if (stat.isFile() && keptAt) yield { ...file, name: nameOf(file), real, size: stat.size, keptAt };
  }
}

/** All earlier versions that belong to these audiences, newest first. */
export async function allVersions(client: ClientFolder, audiences: Audience[]): Promise<Version[]> {
  const versions: Version[] = [];
  for (const audience of audiences) for await (const version of keptVersions(client, audience)) versions.push(version);
  return versions.sort((a, b) => b.keptAt - a.keptAt);
}

/** Every workspace file, private file and earlier version of a client. */
export async function* storedFiles(client: ClientFolder): AsyncGenerator<StoredFile> {
  for (const audience of audiencesIn(client.folder)) {
    const folder = privateFolder(audience) ?? (audience === 'team' ? 'workspace' : 'workspace/shared');
    const root = path.join(client.folder, folder);
    if (audience !== 'team' && fs.lstatSync(root, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
    for await (const { relative, real, stat } of walkTree(root, (one) => audience === 'team' && one === 'shared')) {
      if (stat.isFile()) yield { audience, relative, name: nameOf({ audience, relative }), real, size: stat.size };
    }
  }
  for (const audience of audiencesIn(path.join(client.folder, VERSIONS_FOLDER))) yield* keptVersions(client, audience);
}

/** Deletes a version, and the folders that this leaves empty, because their names reveal the file's path. */
export function deleteVersion(client: ClientFolder, { audience, real }: Pick<StoredFile, 'audience' | 'real'>): void {
  fs.rmSync(real, { force: true });
  const root = versionsRoot(client, audience);
  for (let folder = path.dirname(real); folder.startsWith(root + path.sep); folder = path.dirname(folder)) {
    if (!fs.existsSync(folder) || fs.readdirSync(folder).length) return;
    fs.rmdirSync(folder);
  }
}

/** Drops versions older than `days`, and then each audience's oldest until the rest fit. */
export async function pruneVersions(client: ClientFolder, now: number, days: number): Promise<void> {
  const before = now - days * DAY;
  for (const audience of audiencesIn(path.join(client.folder, VERSIONS_FOLDER))) {
    let bytesLeft = VERSIONS_TOTAL_MB * MB;
    for (const version of await allVersions(client, [audience])) {
      bytesLeft -= version.size;
      if (bytesLeft >= 0 && version.keptAt >= before) continue;
      deleteVersion(client, version);
      await setImmediate();
    }
  }
}
