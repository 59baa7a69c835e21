// Where each kind of memory lives. Paths are relative to the home.

import path from 'node:path';
import { type Audience, privateFolder } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { localDate } from '../../core/util/clock.ts';
import { listFolder, readText } from '../../core/util/files.ts';
import { foldersIn } from '../../core/util/folders.ts';
import { type Address, fileNameOf } from '../../core/util/ids.ts';
import { type Block, type Entry, isEntry, parseBlocks } from './entries.ts';

/** An entry, and where it is. */
export interface Located {
  audience: Audience;
  file: string;
  entry: Entry;
}

export const isArchive = (file: string): boolean => path.basename(path.dirname(file)) === 'archive';
export const isProfile = (file: string): boolean => path.basename(path.dirname(file)) === 'people';

export const topicOf = (file: string): string => path.basename(file).replace(/(-\d{4}-\d\d)?\.md$/i, '');

export const UNFILED = 'general';

const root = (client: Client): string => `clients/${client.id}/memory`;

const folderOf = (client: Client, audience: Audience): string =>
  audience === 'team' ? root(client) : `${root(client)}/${privateFolder(audience) ?? 'shared'}`;

export const today = (client: Client): string => localDate(client.clock.now(), client.settings.timezone);

export const snapshotFile = (client: Client, audience: Audience): string => `${folderOf(client, audience)}/MEMORY.md`;
export const stateFile = (client: Client, audience: Audience): string => `${folderOf(client, audience)}/state.md`;
export const profileFile = (client: Client, audience: Audience, person: Address): string =>
  `${folderOf(client, audience)}/people/${fileNameOf(person)}.md`;
export const carriedFile = (person: Address): string => `people/${fileNameOf(person)}.md`;

export const archiveFolder = (client: Client, audience: Audience): string => `${folderOf(client, audience)}/archive`;

export function archiveFile(client: Client, audience: Audience, topic: string, date = ''): string {
  const slug = [...topic.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-')].slice(0, 40).join('').replace(/^-|-$/g, '');
  const month = /^\d{4}-\d\d/.exec(date)?.[0] ?? today(client).slice(0, 7);
  return `${archiveFolder(client, audience)}/${slug || UNFILED}-${month}.md`;
}

const markdownIn = (client: Client, folder: string): string[] =>
  listFolder(path.join(client.home, folder))
    .filter((entry) => !entry.isDirectory() && /^[^.].*\.md$/i.test(entry.name))
    .map(({ name }) => `${folder}/${name}`);

export const archiveFiles = (client: Client, audience: Audience): string[] =>
  markdownIn(client, archiveFolder(client, audience));
export const profileFiles = (client: Client, audience: Audience): string[] =>
  markdownIn(client, `${folderOf(client, audience)}/people`);

export const factFiles = (client: Client, audience: Audience): string[] => [
  snapshotFile(client, audience),
  ...archiveFiles(client, audience),
];

export const memoryFiles = (client: Client, audience: Audience): string[] => [
  ...factFiles(client, audience),
  stateFile(client, audience),
  ...profileFiles(client, audience),
];

/** Includes people on a platform that is no longer loaded, since `/forget` must still reach their files. */
export function allAudiences(client: Client): Audience[] {
  const people = foldersIn(path.join(client.home, root(client), 'private')).filter((name) => /^[a-z\d]+-/.test(name));
  return ['shared', 'team', ...people.map((name) => `private:${name.replace('-', ':')}` as Audience)];
}

/** An LRU cache of parsed files. Many commands read the whole archive, and parsing is most of the cost. */
const parsed = new Map<string, { text: string; blocks: Block[] }>();
const MAX_PARSED_CHARACTERS = 2_000_000;
let parsedCharacters = 0;

function dropParsed(file: string): void {
  parsedCharacters -= parsed.get(file)?.text.length ?? 0;
  parsed.delete(file);
}

/** The file is read every time, so an edit by hand always counts. Entries are shared, and must not be changed. */
export function readBlocks(client: Client, file: string): Block[] {
  const whole = path.join(client.home, file);
  const text = readText(whole) ?? '';
  const known = parsed.get(whole);
  const blocks = known?.text === text ? known.blocks : parseBlocks(text);
  dropParsed(whole);
  if (text) parsed.set(whole, { text, blocks });
  parsedCharacters += text.length;
  for (const oldest of parsed.keys()) {
    if (parsedCharacters <= MAX_PARSED_CHARACTERS) break;
    dropParsed(oldest);
  }
  return [...blocks];
}

export const readEntries = (client: Client, file: string): Entry[] => readBlocks(client, file).filter(isEntry);

export const entriesIn = (client: Client, audience: Audience, files: string[]): Located[] =>
  files.flatMap((file) => readEntries(client, file).map((entry) => ({ audience, file, entry })));
