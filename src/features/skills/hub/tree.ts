// A source's files, whichever way they came, and the rules for their names.
import { UserError } from '../../../core/util/errors.ts';
import type { HubWords } from './messages.ts';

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

export const MEGABYTE = 2 ** 20;
export const MAX_ARCHIVE = 50 * MEGABYTE;
export const MAX_UNPACKED = 100 * MEGABYTE;
export const MAX_ENTRIES = 20_000;
export const FETCH_SECONDS = 120;

const isUnsafePart = (part: string): boolean =>
  ['', '.', '..'].includes(part) || Buffer.byteLength(part) > 255 || (part !== '.git' && /^\.git[. ]*$/i.test(part));

export function requireSafePath(path: string, words: HubWords): void {
  if (/^[a-z]:|[\\\p{Cc}]/iu.test(path) || Buffer.byteLength(path) > 700 || path.split('/').some(isUnsafePart))
    throw new UserError(words.unsafePath(path));
}

/** Names that some file systems take for one would overwrite each other, so the card would not show what lands. */
export function requireDistinct(paths: string[], words: HubWords): void {
  const seen = new Map<string, { name: string; isFile: boolean }>();
  for (const path of paths) {
    const parts = path.split('/');
    for (let depth = 1; depth <= parts.length; depth++) {
      const [name, isFile] = [parts.slice(0, depth).join('/'), depth === parts.length];
      const key = name.normalize('NFC').toLowerCase();
      const earlier = seen.get(key);
      if (earlier && (earlier.name !== name || earlier.isFile || isFile))
        throw new UserError(words.collision(earlier.name, name));
      seen.set(key, { name, isFile });
    }
  }
}
