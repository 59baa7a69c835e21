// Erases from memory files, history, the search index, summaries and the undo journal.
import { and, eq, gte, inArray, ne, or } from 'drizzle-orm';
import { type Audience, privateOwner } from '../base/audience.ts';
import type { Address } from '../base/ids.ts';
import type { Client } from '../clients/client.ts';
import type { Search } from '../search/search.ts';
import { history, memoryChanges } from '../store/client-schema.ts';
import type { HistoryRow } from '../store/history.ts';
import { Draft } from './draft.ts';
import { type Entry, parseEntry } from './entries.ts';
import { noteErasure } from './erasures.ts';
import { allAudiences, allFiles, carriedFile, entriesIn, type Found, stateFile } from './files.ts';
import type { Matcher } from './matcher.ts';
import { MEMORY_CHANNEL, mirrorNotes } from './notes.ts';

/** This is stored in a proposal, so its shape is a file format. */
export interface Erasure {
  words: string;
  /** Those that the person who asked can see and may change. */
  audiences: Audience[];
  person: Address;
}

export interface Matches {
  entries: Found[];
  rows: HistoryRow[];
  /** Changes in the undo journal that hold a copy. */
  changes: (typeof memoryChanges.$inferSelect)[];
}

const entryMatches = (matcher: Matcher, { text, meta }: Entry): boolean =>
  [`${meta.about ?? ''} ${text}`, meta.evidence, meta.disagrees].some((part) => part && matcher.matches(part));

function matchingRows(client: Client, matcher: Matcher): HistoryRow[] {
  const candidates = or(matcher.mayBeIn(client, history.text), matcher.mayBeIn(client, history.speaker));
  return client.db
    .select()
    .from(history)
    .where(and(ne(history.channel, MEMORY_CHANNEL), candidates))
    .all()
    .filter(({ kind, speaker, text }) => matcher.matches(text) || (kind === 'tool' && matcher.matches(speaker)));
}

export function findMatches(client: Client, matcher: Matcher, { audiences, person }: Erasure): Matches {
  const entries = [
    ...audiences.flatMap((audience) => entriesIn(client, audience, allFiles(client, audience))),
    ...(audiences.includes(`private:${person}`) ? entriesIn(client, `private:${person}`, [carriedFile(person)]) : []),
  ];
  const changes = client.db.select().from(memoryChanges).where(inArray(memoryChanges.audience, audiences)).all();
  return {
    entries: entries.filter(({ entry }) => entryMatches(matcher, entry)),
    rows: matchingRows(client, matcher).filter(({ audience }) => audiences.includes(audience)),
    changes: changes.filter(({ edits }) => edits.some(({ raw }) => entryMatches(matcher, parseEntry(raw)))),
  };
}

/** The audiences that could read what is erased, and so may hold the bot's own copies of it. */
export function reachOf({ entries, rows, changes }: Matches): (audience: Audience) => boolean {
  const holders = new Set([...entries, ...rows, ...changes].map(({ audience }) => audience));
  return (audience) =>
    holders.has(audience) || holders.has('shared') || (holders.has('team') && privateOwner(audience) !== undefined);
}

/** A summary may say the same in other words, so the one that covers an erased message goes too. */
function summaryOver(client: Client, { channel, thread, audience, at }: HistoryRow): number[] {
  const there = and(eq(history.channel, channel), eq(history.thread, thread), eq(history.audience, audience));
  const covering = and(there, eq(history.kind, 'summary'), gte(history.at, at));
  return client.db
    .select({ id: history.id })
    .from(history)
    .where(covering)
    .orderBy(history.at)
    .limit(1)
    .all()
    .map(({ id }) => id);
}

/** `conversations` are those in which a matching message was written. Call it inside a transaction. */
export function eraseMatches(
  client: Client,
  search: Search,
  matcher: Matcher,
  matches: Matches,
  conversations: string[],
): void {
  const reaches = reachOf(matches);
  const audiences = allAudiences(client).filter(reaches);
  const copies = matchingRows(client, matcher).filter(
    ({ audience, kind }) => reaches(audience) && ['answer', 'tool', 'summary'].includes(kind),
  );
  const rows = [...matches.rows, ...copies];
  const summaries = rows.filter(({ kind }) => kind !== 'imported').flatMap((row) => summaryOver(client, row));
  search.erase(client, [...new Set([...rows.map(({ id }) => id), ...summaries])]);

  const derived = ({ meta }: Entry) => conversations.some((id) => meta.conversation?.startsWith(id));
  const states = audiences.flatMap((audience) => entriesIn(client, audience, [stateFile(client, audience)]));
  const draft = new Draft(client);
  for (const { file, entry } of [
    ...matches.entries,
    ...states.filter(({ entry }) => derived(entry) || entryMatches(matcher, entry)),
  ]) {
    draft.remove(file, entry);
  }
  draft.save();
  mirrorNotes(client, search, audiences);

  for (const { id, audience, edits } of client.db.select().from(memoryChanges).all()) {
    if (!reaches(audience)) continue;
    const kept = edits.filter(({ raw }) => !entryMatches(matcher, parseEntry(raw)) && !derived(parseEntry(raw)));
    if (kept.length === 0) client.db.delete(memoryChanges).where(eq(memoryChanges.id, id)).run();
    else if (kept.length < edits.length)
      client.db.update(memoryChanges).set({ edits: kept }).where(eq(memoryChanges.id, id)).run();
  }
  noteErasure(client);
}
