// Telegram Desktop's result.json, for one chat or a whole account. It gives a chat's name, type and id before its messages.

import fs from 'node:fs';
import path from 'node:path';
import {
  type ExportEntry,
  type ExportedRoom,
  type ExportSource,
  leftOut,
  WrongSource,
} from '../../core/chat/chat-export.ts';
import { messageOf } from '../../core/util/errors.ts';
import { isFolder } from '../../core/util/folders.ts';
import { type Fields, fieldsOf, fromSeconds, stringOf } from '../../core/util/loose-json.ts';
import { exportedText } from './export-message.ts';

const PATHS = ['$', '$.chats.list.*', '$.left_chats.list.*'].flatMap((chat) =>
  ['name', 'type', 'id', 'messages.*'].map((field) => `${chat}.${field}`),
);

/** The export has a group's bare number, where bots see it with a prefix. */
function roomOf({ name, type, id }: Fields, alone: boolean): ExportedRoom {
  const [kind, number] = [stringOf(type), stringOf(id)];
  const large = /supergroup|channel/.test(kind);
  const group = large || kind.endsWith('group');
  const forBots = !group || number.startsWith('-') ? number : String(-Number(number) - (large ? 1e12 : 0));
  return {
    kind: !group ? 'direct' : kind.startsWith('public') ? 'public' : 'closed',
    name: stringOf(name) || (kind === 'saved_messages' ? 'Saved Messages' : number),
    address: /^-?\d+$/.test(forBots) ? `telegram:${forBots}` : undefined,
    alone,
  };
}

export async function* readExport({ path: source, valuesAt, readTime }: ExportSource): AsyncGenerator<ExportEntry> {
  const file = isFolder(source) ? path.join(source, 'result.json') : source;
  if (!fs.existsSync(file)) throw new WrongSource();
  let chat: Fields = {};
  let room: ExportedRoom | undefined;
  let isExport = false;
  try {
    for await (const { key, value, depth } of valuesAt(fs.createReadStream(file), PATHS)) {
      if (typeof key === 'string') {
        // A field that comes again belongs to the next chat.
        if (room || key in chat) [chat, room] = [{}, undefined];
        chat[key] = value;
        isExport ||= key === 'type';
        continue;
      }
      room ??= roomOf(chat, depth === 2);
      const message = fieldsOf(value);
      if (message.type === 'service') continue;
      const text = exportedText(message);
      const at = fromSeconds(message.date_unixtime) ?? readTime(stringOf(message.date));
      if (typeof at === 'string' || message.id === undefined) yield leftOut(room.name, 'badRecord');
      else if (!text.trim()) yield leftOut(room.name, 'media');
      else {
        const speaker = stringOf(message.from ?? message.from_id) || 'unknown';
        const id = `${room.address ?? room.name}:${stringOf(message.id)}`;
        yield { kind: 'message', room, id, thread: room.name, at, speaker, text };
      }
    }
  } catch (error) {
    if (!isExport && error instanceof Error && 'syscall' in error) throw error;
    if (isExport) yield leftOut(path.basename(file), 'unreadable', messageOf(error));
  }
  if (!isExport) throw new WrongSource();
}
