// Copies made before a command runs. A backup of the writable folder provides earlier versions of changed files. A
// staging copy replaces a folder with a wider audience, so that the command's writes are not visible to that audience.
import fs from 'node:fs';
import path from 'node:path';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { fileStamp, MB, readText, tryFileOperation } from '../../core/util/files.ts';
import { parseJson } from '../../core/util/text.ts';
import { keepVersion, sameBytes, type TreeEntry, walkTree } from '../files/index.ts';

export const MAX_BACKUP = { fileMb: 5, totalMb: 100, files: 2000 };
export const MAX_STAGING = { totalMb: 200, entries: 5000 };
/** Changes to files beyond this count are not detected. */
const MAX_WATCHED = 20_000;
const MANIFEST = 'backup.json';
const SKIPPED_FOLDERS = /(^|\/)(\.git|node_modules|__pycache__)$/;

const stampOf = ({ ino, size, mtimeMs, ctimeMs }: fs.Stats): string => `${ino}:${size}:${mtimeMs}:${ctimeMs}`;

/** False if the file has gone or cannot be read. */
export async function copyFile({ real, stat }: TreeEntry, target: string): Promise<boolean> {
  await fs.promises.mkdir(path.dirname(target), { recursive: true });
  try {
    await fs.promises.copyFile(real, target, fs.constants.COPYFILE_FICLONE);
  } catch (error) {
    if (tryFileOperation(() => fs.accessSync(real, fs.constants.R_OK) ?? true)) throw error;
    return false;
  }
  await fs.promises.utimes(target, stat.atime, stat.mtime);
  return true;
}

interface Manifest {
  audience: Audience;
  root: string;
  files: [relative: string, stamp: string][];
  incomplete: boolean;
}

/** Backs up a folder. The manifest is written to disk, so that versions can still be kept after a crash. */
export async function backUp(scratch: string, audience: Audience, root: string): Promise<void> {
  const manifest: Manifest = { audience, root, files: [], incomplete: false };
  let [bytes, copied] = [0, 0];
  const skip = (relative: string) => SKIPPED_FOLDERS.test(relative) || (audience === 'team' && relative === 'shared');
  for await (const entry of walkTree(root, skip)) {
    const { relative, stat } = entry;
    if (!stat.isFile()) continue;
    manifest.incomplete = manifest.files.length === MAX_WATCHED;
    if (manifest.incomplete) break;
    manifest.files.push([relative, stampOf(stat)]);
    const fits = stat.size <= MAX_BACKUP.fileMb * MB && bytes + stat.size <= MAX_BACKUP.totalMb * MB;
    if (!fits || copied === MAX_BACKUP.files) continue;
    await copyFile(entry, path.join(scratch, 'backup', relative));
    bytes += stat.size;
    copied++;
  }
  await fs.promises.writeFile(path.join(scratch, MANIFEST), JSON.stringify(manifest));
}

/** Keeps the earlier version of each file that changed since the backup. `lost` lists those that had no backup. */
export async function keepChangedVersions(client: Pick<Client, 'folder' | 'clock'>, scratch: string) {
  const manifest = parseJson(readText(path.join(scratch, MANIFEST)) ?? '') as Manifest | undefined;
  const result = { kept: [] as string[], lost: [] as string[], incomplete: false };
  if (!manifest) return result;
  for (const [relative, stamp] of manifest.files) {
    const [file, backup] = [path.join(manifest.root, relative), path.join(scratch, 'backup', relative)];
    const stat = await fs.promises.lstat(file).catch(() => undefined);
    if (stat && stampOf(stat) === stamp) continue;
    if (!fs.existsSync(backup)) result.lost.push(relative);
    else if (!stat?.isFile() || !tryFileOperation(() => sameBytes(file, backup))) {
      keepVersion(client, { audience: manifest.audience, relative }, backup, client.clock.now());
      result.kept.push(relative);
    }
  }
  return { ...result, incomplete: manifest.incomplete };
}

export interface StagingCopy {
  folder: string;
  /** By relative path: the original file, and the stamp of its copy before the command ran. */
  originals: Map<string, { real: string; stamp: string }>;
}

/** Merges `roots` into one copy, in which earlier roots win. Undefined if they are too large to copy. */
export async function makeStagingCopy(
  folder: string,
  roots: string[],
  hidden?: string,
): Promise<StagingCopy | undefined> {
  const entries = new Map<string, TreeEntry>();
  let bytes = 0;
  for (const root of roots) {
    const covered = (relative: string) => relative === hidden || entries.get(relative)?.stat.isDirectory() === false;
    for await (const entry of walkTree(root, covered)) {
      if (entries.has(entry.relative)) continue;
      entries.set(entry.relative, entry);
      if (entry.stat.isFile()) bytes += entry.stat.size;
      if (entries.size > MAX_STAGING.entries || bytes > MAX_STAGING.totalMb * MB) return undefined;
    }
  }
  const originals: StagingCopy['originals'] = new Map();
  await fs.promises.mkdir(folder, { recursive: true });
  for (const [relative, entry] of entries) {
    const copy = path.join(folder, relative);
    if (entry.stat.isDirectory()) await fs.promises.mkdir(copy, { recursive: true });
    else if (entry.stat.isSymbolicLink()) await fs.promises.symlink(await fs.promises.readlink(entry.real), copy);
    else if (entry.stat.isFile() && (await copyFile(entry, copy)))
      originals.set(relative, { real: entry.real, stamp: fileStamp(copy) });
  }
  return { folder, originals };
}

/** The files that the command wrote or removed in a staging copy. */
export async function changesIn({
  folder,
  originals,
}: StagingCopy): Promise<{ written: TreeEntry[]; removed: string[] }> {
  const written: TreeEntry[] = [];
  const removed = new Set(originals.keys());
  for await (const entry of walkTree(folder)) {
    if (!entry.stat.isFile()) continue;
    removed.delete(entry.relative);
    const original = originals.get(entry.relative);
    if (original?.stamp === stampOf(entry.stat)) continue;
    const small = entry.stat.size <= MAX_BACKUP.fileMb * MB;
    if (!original || !small || !tryFileOperation(() => sameBytes(entry.real, original.real))) written.push(entry);
  }
  return { written, removed: [...removed] };
}
