import fs from 'node:fs';
import path from 'node:path';
import { decompress } from 'fzstd';
import { leftOut } from '../../core/chat/chat-export.ts';
import type { PlatformDefinition } from '../../core/chat/platform-definition.ts';
import { messageOf } from '../../core/util/errors.ts';
import { namesIn } from '../../core/util/folders.ts';
import { dig, fieldsOf, stringOf, textOfContent } from '../../core/util/loose-json.ts';
import { parseJson } from '../../core/util/text.ts';
import { type DatabaseCopy, fromDatabase } from './database.ts';
import { splitObjects } from './history/json.ts';
import { digestOf } from './history/store.ts';
import { addressOf, OWN, type Room, type SourceItem } from './items.ts';
import { valuesAt } from './json-stream.ts';

/** Parses a key such as `agent:main:telegram:group:-100123`. Undefined for an automatic session. */
export function roomOfKey(platforms: PlatformDefinition[], key: string): Room | undefined {
  const parts = key.split(':').slice(2);
  const [platform = ''] = parts;
  if (['cron', 'subagent', 'hook'].includes(platform) || /^dreaming|(^|:)heartbeat$/.test(parts.join(':')))
    return undefined;
  const at = parts.findIndex((part) => ['direct', 'dm', 'group', 'channel'].includes(part));
  if (at < 0) return OWN;
  const id = parts[at + 1];
  const kind = parts[at] === 'group' || parts[at] === 'channel' ? 'closed' : 'bot';
  const definition = platforms.find((one) => one.id === platform);
  return { kind, name: `${platform}:${id}`, address: addressOf(definition, id) };
}

function* messageIn(from: string, session: string, room: Room | undefined, json: string): Generator<SourceItem> {
  const event = fieldsOf(parseJson(json));
  if (!event.type) return yield leftOut(from, 'badRecord');
  const { role, content, timestamp, __openclaw: sender } = fieldsOf(event.message);
  const text = textOfContent(content);
  if (event.type !== 'message' || (role !== 'user' && role !== 'assistant')) return;
  if (!text.trim() || /^(NO_REPLY|HEARTBEAT_OK)$/.test(text.trim())) return;
  const at = Date.parse(stringOf(event.timestamp)) || Math.round(Number(timestamp));
  if (!room) return yield leftOut(from, 'automatic');
  if (!Number.isSafeInteger(at) || at <= 0) return yield leftOut(from, 'badRecord');
  const speaker = role === 'user' ? stringOf(dig(sender, 'senderName')) || 'user' : 'OpenClaw';
  const id = `${session}:${stringOf(event.id) || digestOf(json)}`;
  yield { kind: 'message', room, id, thread: session, at, speaker, text };
}

function decompressed(bytes: unknown): string {
  try {
    return Buffer.from(decompress(bytes as Buffer)).toString();
  } catch {
    return '';
  }
}

function* storedMessages(
  platforms: PlatformDefinition[],
  from: string,
  copy: DatabaseCopy,
  sessions: Set<string>,
): Generator<SourceItem> {
  if (copy.columns('transcript_events').length === 0) return;
  const keys = ['session_windows', 'sessions'].find((table) => copy.columns(table).includes('session_key'));
  const key = keys ? `(select session_key from ${keys} k where k.session_id = e.session_id)` : 'null';
  for (const row of copy.rows(`select e.*, ${key} as session_key from transcript_events e order by session_id, seq`)) {
    const session = stringOf(row.session_id);
    // The session's file, if it has one, is then skipped.
    sessions.delete(session);
    const room = roomOfKey(platforms, stringOf(row.session_key));
    yield* messageIn(from, session, room, stringOf(row.event_json) || decompressed(row.event_zstd));
  }
  for (const table of ['session_transcript_archives', 'session_transcript_cold_archives'])
    if (copy.columns(table).length > 0)
      for (const _ of copy.rows(`select 1 from ${table}`)) yield leftOut(`${from} (${table})`, 'archived');
}

/** Recent versions keep transcripts in a database, and older ones in a file for each session. */
export async function* openClawHistory(
  platforms: PlatformDefinition[],
  root: string,
  agent: string,
): AsyncGenerator<SourceItem> {
  const [folder, database] = [`agents/${agent}/sessions`, `agents/${agent}/agent/openclaw-agent.sqlite`];
  const files = namesIn(path.join(root, folder)).filter((name) => /\.jsonl(?!\.lock)/.test(name));
  const sessionOf = (name: string) => name.replace(/(-topic-\w+)?\.jsonl.*/, '');
  const onlyInFiles = new Set(files.map(sessionOf));
  yield* fromDatabase(root, database, (copy) => storedMessages(platforms, database, copy, onlyInFiles));

  const keys = new Map<string, string>();
  const open = (name: string) => fs.createReadStream(path.join(root, folder, name));
  try {
    if (fs.existsSync(path.join(root, folder, 'sessions.json')))
      for await (const { key, value } of valuesAt(open('sessions.json'), ['$.*']))
        keys.set(stringOf(dig(value, 'sessionId')), String(key));
  } catch (error) {
    yield leftOut(`${folder}/sessions.json`, 'unreadable', messageOf(error));
  }
  for (const name of files) {
    const [from, session] = [`${folder}/${name}`, sessionOf(name)];
    if (!onlyInFiles.has(session) || name.includes('.trajectory.')) continue;
    if (!name.endsWith('.jsonl')) {
      yield leftOut(folder, 'archived');
      continue;
    }
    try {
      for await (const { source = '' } of splitObjects(open(name)))
        yield* messageIn(folder, session, roomOfKey(platforms, keys.get(session) ?? ''), source);
    } catch (error) {
      yield leftOut(from, 'unreadable', messageOf(error));
    }
  }
}
