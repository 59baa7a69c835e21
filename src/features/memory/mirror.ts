// Mirrors the entries of memory files into history rows, so that search finds them. The files are authoritative: a
// changed file is mirrored again before the next search.

import path from 'node:path';
import { and, eq } from 'drizzle-orm';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Search } from '../../core/search/search.ts';
import { sweepSoon } from '../../core/search/tables.ts';
import { history } from '../../core/store/client-schema.ts';
import { addHistory, MEMORY_CHANNEL } from '../../core/store/history.ts';
import { given, prepared } from '../../core/store/prepared.ts';
import { HOUR } from '../../core/util/clock.ts';
import { fileStamp } from '../../core/util/files.ts';
import { sha256 } from '../../core/util/ids.ts';
import type { Entry } from './entries.ts';
import { isArchive, isProfile, memoryFiles, readEntries } from './files.ts';
import { isInferred } from './profiles.ts';
import { mirrors } from './tables.ts';

function rowOf(client: Client, file: string, entry: Entry) {
  const { date, by, ended, on, about, link, via, until } = entry.meta;
  const kind = ended ? 'past' : isArchive(file) ? 'note' : 'fact';
  const subject = about ?? (isProfile(file) ? path.basename(file, '.md') : undefined);
  // A hand-written entry may rely on its heading to name its subject.
  const heading = !via && entry.section ? `${entry.section}: ` : '';
  const lead = subject ? `About ${subject}${isInferred(entry) ? ' (inferred)' : ''}: ` : heading;
  const noon = Date.parse(`${date}T00:00:00Z`) + 12 * HOUR;
  return {
    kind,
    messageId: sha256(`${file}\n${entry.section}\n${entry.raw}`).slice(0, 16),
    speaker: by ?? 'memory',
    text: `${lead}${entry.text}${ended ? ` [${ended} on ${on}]` : until ? ` [until ${until}]` : ''}`,
    at: date === undefined || Number.isNaN(noon) ? client.clock.now() : Math.min(noon, client.clock.now()),
    link,
  } as const;
}

function mirrorFile(client: Client, search: Search, audience: Audience, file: string, stamp: string): void {
  const { db } = client;
  const thread = path.relative(client.folder, path.join(client.home, file));
  const existing = db
    .select({ id: history.id, messageId: history.messageId })
    .from(history)
    .where(and(eq(history.channel, MEMORY_CHANNEL), eq(history.thread, thread)))
    .all();
  const rows = readEntries(client, file).map((entry) => rowOf(client, thread, entry));
  const wanted = new Set<string | null>(rows.map(({ messageId }) => messageId));
  const gone = existing.filter(({ messageId }) => !wanted.has(messageId)).map(({ id }) => id);
  if (gone.length) {
    search.expire(client, gone);
    sweepSoon(client);
  }
  const mirrored = new Set(existing.map(({ messageId }) => messageId));
  for (const row of rows)
    if (!mirrored.has(row.messageId)) addHistory(client, { channel: MEMORY_CHANNEL, thread, audience }, row);
  db.delete(mirrors).where(eq(mirrors.file, file)).run();
  if (stamp) db.insert(mirrors).values({ file, audience, stamp }).run();
}

const mirrorsOf = prepared((db) =>
  db
    .select()
    .from(mirrors)
    .where(eq(mirrors.audience, given('audience'))),
);

export function mirrorNotes(client: Client, search: Search, audiences: Audience[]): void {
  for (const audience of audiences) {
    const known = mirrorsOf(client).all({ audience });
    const stamps = new Map(known.map(({ file, stamp }) => [file, stamp]));
    for (const file of new Set([...memoryFiles(client, audience), ...stamps.keys()])) {
      const stamp = fileStamp(path.join(client.home, file));
      if (stamp !== (stamps.get(file) ?? '')) client.commit(() => mirrorFile(client, search, audience, file, stamp));
    }
  }
}
