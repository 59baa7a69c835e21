// Saves the files that people send in the workspace's inbox folder.
import fs from 'node:fs';
import path from 'node:path';
import { privateOwner } from '../../core/chat/audience.ts';
import { tryFileOperation } from '../../core/util/files.ts';
import { type Location, resolveWorkspacePath } from './workspace.ts';
import { saveFile, type Writer } from './workspace-changes.ts';

/** A character takes up to four bytes, and a file name is limited to 255 bytes. */
const MAX_STEM = 55;
const MAX_NAME_SUFFIX = 10_000;

/** Keeps letters of any script, and replaces whatever is special in a path, in a shell or on Windows. */
export function safeName(given: string): { stem: string; extension: string } {
  const name = path.win32
    .basename(given.normalize('NFC'))
    .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_')
    .replace(/\.+$/, '');
  const [extension = ''] = /\.[a-z0-9]{1,10}$/i.exec(name) ?? [];
  const stem = [...name.slice(0, name.length - extension.length).replace(/^[._-]+|_+$/g, '')];
  const short = stem.slice(0, MAX_STEM).join('') || 'file';
  return { stem: short.replace(/^(con|prn|aux|nul|com\d|lpt\d)$/i, '$1_'), extension };
}

/** Never overwrites a file. Reuses a file with the same name and bytes, so a retry makes no duplicate. */
export function saveToInbox(access: Writer, name: string, bytes: Buffer): Location {
  const folder = privateOwner(access.scope.audience) ? 'private/inbox' : 'inbox';
  const { stem, extension } = safeName(name);
  resolveWorkspacePath(folder, access);
  for (let count = 1; count <= MAX_NAME_SUFFIX; count++) {
    const at = tryFileOperation(() =>
      resolveWorkspacePath(`${folder}/${stem}${count > 1 ? `-${count}` : ''}${extension}`, access),
    );
    if (!at) continue;
    const existing = fs.lstatSync(at.entry, { throwIfNoEntry: false });
    if (!existing) saveFile({ client: access.client, scope: access.scope }, at, bytes);
    if (!existing || (existing.isFile() && existing.size === bytes.length && fs.readFileSync(at.real).equals(bytes)))
      return at;
  }
  throw new Error('No name is free in the inbox');
}
