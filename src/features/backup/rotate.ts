// Deletes old scheduled backups, by count and by free disk space.
import fs from 'node:fs';
import path from 'node:path';
import { listFolder } from '../../core/util/files.ts';

const PARTIAL = '-partial';
const NAME = /^\d{8}T\d{6}Z(-partial)?\.tar\.gz$/;

/** A partial archive lacks the database of a damaged client. */
export const archiveName = (prefix: string, at: number, partial = false): string =>
  `${prefix}${new Date(at).toISOString().replace(/[-:]|\.\d+/g, '')}${partial ? PARTIAL : ''}.tar.gz`;

/** Some network file systems report no size, which does not mean that they are full. */
export function freeBytes(folder: string): { free: number; total: number } {
  const { bavail, blocks, bsize } = fs.statfsSync(folder);
  return { free: blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY, total: blocks * bsize };
}

interface Rotation {
  folder: string;
  /** Installs may share a folder, and each counts only its own archives. */
  prefix: string;
  keep: number;
  now: number;
}

/** Newest first, except that archives dated in the future go last, since a wrong clock made them. */
function ownArchives({ folder, prefix, now }: Rotation): string[] {
  const names = listFolder(folder)
    .map(({ name }) => name)
    .filter((name) => name.startsWith(prefix) && NAME.test(name.slice(prefix.length)))
    .sort()
    .reverse();
  const latest = archiveName(prefix, now);
  return [...names.filter((name) => name <= latest), ...names.filter((name) => name > latest)];
}

/**
 * Deletes the oldest beyond `keep`, and then until the archives take no more than is left free. The newest stays.
 * While backups are partial, the complete ones stay too: the damaged client is restored from one of them.
 * Returns how many went for lack of room.
 */
export async function rotate(rotation: Rotation): Promise<number> {
  const { folder, keep } = rotation;
  const all = ownArchives(rotation);
  const isPartial = (name: string) => name.endsWith(`${PARTIAL}.tar.gz`);
  const files = (all[0] && isPartial(all[0]) ? all.filter(isPartial) : all).map((name) => path.join(folder, name));
  for (const file of files.splice(keep)) await fs.promises.rm(file);
  const taken = () => files.reduce((sum, file) => sum + fs.statSync(file).size, 0);
  let dropped = 0;
  for (; files.length > 1 && taken() > freeBytes(folder).free; dropped++) await fs.promises.rm(files.pop() ?? '');
  return dropped;
}
