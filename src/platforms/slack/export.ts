// A workspace export: lists of people and channels, and a folder for each channel with a file for each day.

import fs from 'node:fs';
import path from 'node:path';
import yauzl from 'yauzl';
import {
  type ExportEntry,
  type ExportedRoom,
  type ExportSource,
  leftOut,
  WrongSource,
} from '../../core/chat/chat-export.ts';
import type { Embed, FileRef } from '../../core/chat/events.ts';
import { decodeText } from '../../core/util/encoding.ts';
import { messageOf } from '../../core/util/errors.ts';
import { foldersIn, isFolder, namesIn } from '../../core/util/folders.ts';
import type { Address } from '../../core/util/ids.ts';
import { dig, type Fields, fieldsOf, fromSeconds, listOf, stringOf } from '../../core/util/loose-json.ts';
import { decodeContent, isReadable, readContent } from './content.ts';
import { decode, labelsIn } from './decode.ts';
import { Body } from './payloads.ts';

interface File {
  name: string;
  open(): Promise<AsyncIterable<Buffer>>;
}

const LISTS: Record<string, ExportedRoom['kind'] | undefined> = {
  'channels.json': 'public',
  'groups.json': 'closed',
  'mpims.json': 'direct',
  'dms.json': 'direct',
};
const PEOPLE = ['users.json', 'org_users.json'];

function* inFolder(root: string, prefix = '', depth = 0): Generator<File> {
  const folder = path.join(root, prefix);
  for (const name of namesIn(folder).filter((name) => name.endsWith('.json')))
    yield { name: prefix + name, open: async () => fs.createReadStream(path.join(folder, name)) };
  if (depth < 2) for (const name of foldersIn(folder)) yield* inFolder(root, `${prefix}${name}/`, depth + 1);
}

async function* inZip(file: string): AsyncGenerator<File> {
  const zip = await yauzl.openPromise(file, { decodeStrings: false, autoClose: false }).catch((error) => {
    throw 'syscall' in error ? error : new WrongSource();
  });
  try {
    for await (const entry of zip.eachEntry()) {
      // Slack writes UTF-8 file names without setting the ZIP's UTF-8 flag.
      const name = decodeText(entry.fileNameRaw).replaceAll('\\', '/');
      if (name.endsWith('.json') && !/(^|\/)(__MACOSX\/|\._)/.test(name))
        yield { name, open: () => zip.openReadStreamPromise(entry) };
    }
  } finally {
    zip.close();
  }
}

async function* records(
  valuesAt: ExportSource['valuesAt'],
  file: File,
  read: (record: Fields) => Iterable<ExportEntry>,
): AsyncGenerator<ExportEntry> {
  try {
    for await (const { value } of valuesAt(await file.open(), ['$.*'])) yield* read(fieldsOf(value));
  } catch (error) {
    yield leftOut(file.name, 'unreadable', messageOf(error));
  }
}

const addressOf = (id: unknown): Address | undefined =>
  /^[a-z]\w+$/i.test(stringOf(id)) ? `slack:${stringOf(id).toUpperCase()}` : undefined;

const nameOf = (person: unknown): string =>
  stringOf(dig(person, 'real_name') || dig(person, 'profile', 'real_name') || dig(person, 'name'));

/** Imported history is text only: a file becomes its name, and forwards and previews get a label. */
function plainText(body: Body, names: Map<string, string>): { text: string; unknown: string[] } {
  const labels = labelsIn(body.text ?? '');
  const known = { get: (id: string) => labels.get(id) ?? names.get(id) };
  const { text, files, embeds, unknown } = decodeContent(readContent(body), (wire) => decode(wire, known));
  const fileNames = (refs: FileRef[] = []) => refs.map(({ name }) => `[${name}]`);
  const label = ({ kind, author }: Embed) =>
    kind === 'preview' ? '[Preview]' : `[Forwarded${author ? ` from ${author}` : ''}]`;
  const lines = [
    text,
    ...fileNames(files),
    ...embeds.flatMap((one) => [label(one), one.text, ...fileNames(one.files)]),
  ];
  return { text: lines.filter(Boolean).join('\n'), unknown };
}

export async function* readExport({ path: source, valuesAt }: ExportSource): AsyncGenerator<ExportEntry> {
  const files = () => (isFolder(source) ? inFolder(source) : inZip(source));
  const names = new Map<string, string>();
  /** Keyed by folder path. */
  const rooms = new Map<string, ExportedRoom>();
  let isExport = false;
  for await (const file of files()) {
    const base = path.posix.basename(file.name);
    const kind = LISTS[base];
    if (!kind && !PEOPLE.includes(base)) continue;
    isExport ||= Boolean(kind);
    yield* records(valuesAt, file, (record) => {
      const id = stringOf(record.id);
      if (!kind) names.set(id, nameOf(record));
      else {
        const name = stringOf(record.name) || id;
        const members = listOf(record.members).flatMap((member) => addressOf(member) ?? []);
        const closed = kind === 'public' && record.is_private;
        if (kind === 'public' && !closed) names.set(id, name);
        rooms.set(path.posix.join(path.posix.dirname(file.name), name).normalize(), {
          kind: closed ? 'closed' : kind,
          name,
          address: addressOf(id),
          members: kind === 'direct' ? members : undefined,
        });
      }
      return [];
    });
  }
  if (!isExport) throw new WrongSource();

  for await (const file of files()) {
    if (!/\/\d{4}-\d\d-\d\d\.json$/.test(file.name)) continue;
    const folder = path.posix.dirname(file.name).normalize();
    const room = rooms.get(folder);
    if (!room) {
      yield leftOut(folder, 'unknownFile');
      continue;
    }
    yield* records(valuesAt, file, function* (message) {
      const [body, user, at] = [Body.parse(message), stringOf(message.user), fromSeconds(message.ts)];
      if (!isReadable(body)) return;
      if (!at) return yield leftOut(file.name, 'badRecord');
      const { text, unknown } = plainText(body, names);
      for (const shape of unknown) yield leftOut(`#${room.name}`, 'unreadable', shape);
      if (!text.trim()) return;
      const speaker =
        names.get(user) ||
        nameOf(message.user_profile) ||
        stringOf(message.username ?? dig(message, 'bot_profile', 'name')) ||
        user;
      const thread = `#${room.name}${message.thread_ts ? `/${stringOf(message.thread_ts)}` : ''}`;
      const id = `${room.address ?? room.name}:${stringOf(message.ts)}`;
      yield { kind: 'message', room, id, thread, at, speaker: speaker || 'unknown', text };
    });
  }
}
