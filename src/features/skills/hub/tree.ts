// The list of a source's files, the rules for their names, and the reader for a plain folder.
import fs from 'node:fs/promises';
import path from 'node:path';
import { UserError } from '../../../core/util/errors.ts';
import { MB } from '../../../core/util/files.ts';
import { IGNORED_FILES } from '../bundle.ts';
import type { HubMessages } from './messages.ts';

export interface Entry {
  path: string;
  /** Anything but a plain file: a symbolic or hard link, a submodule, a device. */
  link: boolean;
  size: number;
  executable: boolean;
}

export interface Tree {
  commit?: string;
  entries: Entry[];
  /** The bytes of each, in order. */
  read(entries: Entry[]): Promise<Buffer[]>;
}

export const MAX_ARCHIVE = 50 * MB;
export const MAX_UNPACKED = 100 * MB;
export const MAX_ENTRIES = 20_000;
export const FETCH_SECONDS = 120;

/** A tree whose files are read one at a time. */
export const treeOf = (entries: Entry[], readOne: (entry: Entry) => Promise<Buffer>): Tree => ({
  entries,
  async read(wanted) {
    const contents: Buffer[] = [];
    for (const entry of wanted) contents.push(await readOne(entry));
    return contents;
  },
});

const isUnsafePart = (part: string): boolean =>
  ['', '.', '..'].includes(part) || Buffer.byteLength(part) > 255 || (part !== '.git' && /^\.git[. ]*$/i.test(part));

export function requireSafePath(path: string, messages: HubMessages): void {
  if (/^[a-z]:|[\\\p{Cc}]/iu.test(path) || Buffer.byteLength(path) > 700 || path.split('/').some(isUnsafePart))
    throw new UserError(messages.unsafePath(path));
}

/** Refuses names that some file systems treat as the same, since the card would then not show what is installed. */
export function requireDistinct(entries: Entry[], messages: HubMessages): void {
  const seen = new Map<string, { name: string; isFile: boolean }>();
  for (const { path } of entries) {
    const parts = path.split('/');
    for (let depth = 1; depth <= parts.length; depth++) {
      const [name, isFile] = [parts.slice(0, depth).join('/'), depth === parts.length];
      const key = name.normalize('NFC').toLowerCase();
      const earlier = seen.get(key);
      if (earlier && (earlier.name !== name || earlier.isFile || isFile))
        throw new UserError(messages.collision(earlier.name, name));
      seen.set(key, { name, isFile });
    }
  }
}

export async function readFolder(root: string, messages: HubMessages): Promise<Tree> {
  const entries: Entry[] = [];
  let count = 0;
  const walk = async (prefix: string): Promise<void> => {
    for (const name of await fs.readdir(path.join(root, prefix))) {
      if (IGNORED_FILES.test(name)) continue;
      if (++count > MAX_ENTRIES) throw new UserError(messages.tooMany(MAX_ENTRIES));
      const stat = await fs.lstat(path.join(root, prefix, name));
      const executable = (stat.mode & 0o100) !== 0;
      if (stat.isDirectory()) await walk(`${prefix}${name}/`);
      else entries.push({ path: prefix + name, link: !stat.isFile(), size: stat.size, executable });
    }
  };
  await walk('');
  const flag = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW;
  return treeOf(entries, (entry) => fs.readFile(path.join(root, entry.path), { flag }));
}
