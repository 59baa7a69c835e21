// Where the files that people send are kept.
import fs from 'node:fs';
import path from 'node:path';
import { privateOwner } from '../../core/chat/audience.ts';
import { attempt } from '../../core/util/files.ts';
import { type Location, locate } from './workspace.ts';
import { saveFile, type Writer } from './workspace-changes.ts';

/** In characters of up to four bytes, within the 255 bytes that a name may have. */
const MAX_STEM = 55;
const MAX_NAMESAKES = 10_000;

/** Letters of any script stay. What a path, a shell or Windows would act on does not. */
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

/** Overwrites nothing. The same bytes under the same name are the same file, so it is safe to repeat. */
export function saveToInbox(reach: Writer, name: string, bytes: Buffer): Location {
  const folder = privateOwner(reach.scope.audience) ? 'private/inbox' : 'inbox';
  const { stem, extension } = safeName(name);
  locate(folder, reach);
  for (let count = 1; count <= MAX_NAMESAKES; count++) {
    const at = attempt(() => locate(`${folder}/${stem}${count > 1 ? `-${count}` : ''}${extension}`, reach));
    if (!at) continue;
    const existing = fs.lstatSync(at.entry, { throwIfNoEntry: false });
    if (!existing) saveFile({ client: reach.client, scope: reach.scope }, at, bytes);
    if (!existing || (existing.isFile() && existing.size === bytes.length && fs.readFileSync(at.real).equals(bytes)))
      return at;
  }
  throw new Error('No name is free in the inbox');
}
