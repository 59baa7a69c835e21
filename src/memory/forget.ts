// Erases from memory files, history, the search index, summaries and the undo journal.
import { and, eq, inArray, ne, or } from 'drizzle-orm';
import { type Audience, privateOwner } from '../base/audience.ts';
import type { Address } from '../base/ids.ts';
import type { Client } from '../clients/client.ts';
import type { Search } from '../search/search.ts';
import { markErased } from '../store/chat-messages.ts';
import { conversations, history, memoryChanges, messages, segments, tasks } from '../store/client-schema.ts';
import type { HistoryRow } from '../store/history.ts';
import { deleteNotices, notices } from '../store/posts.ts';
import { schedules } from '../store/schedule-schema.ts';
import { Draft } from './draft.ts';
import { type Entry, headingOf, isEntry, itemsOf, parseEntry, remarksIn } from './entries.ts';
import { noteErasure } from './erasures.ts';
import { archive } from './facts.ts';
import {
  allAudiences,
  allFiles,
  archiveFile,
  archiveFiles,
  carriedFile,
  entriesIn,
  type Found,
  isArchive,
  readBlocks,
  stateFile,
  topicOf,
  UNFILED,
} from './files.ts';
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
  /** Conversations and schedules that hold it in a transcript, a prompt, a result or a note. They may be all that does. */
  transcripts: { id: string; audience: Audience }[];
}

const entryMatches = (matcher: Matcher, { text, meta, raw }: Entry): boolean =>
  [`${meta.about ?? ''} ${text}`, meta.evidence, meta.disagrees, ...remarksIn(raw)].some(
    (part) => part && matcher.matches(part),
  );

/** Headings and comments count as entries here. */
const everythingIn = (client: Client, audience: Audience, file: string): Found[] =>
  readBlocks(client, file).map((block) => ({
    audience,
    file,
    entry: isEntry(block) ? block : { ...parseEntry(block), text: block },
  }));

/** Of a nested list, the items that do not match. A heading keeps its place, so its entries join no other. */
function remainder(matcher: Matcher, entry: Entry): Entry | undefined {
  if (headingOf(entry.raw)) return parseEntry(entry.raw.replace(/\s.*/, ' [erased]'));
  const [first = '', ...items] = itemsOf(entry);
  const kept = [first, ...items.filter((item) => !entryMatches(matcher, parseEntry(item)))];
  const rest = parseEntry(kept.join('\n'), entry.section);
  return items.length > 0 && !entryMatches(matcher, rest) ? rest : undefined;
}

function matchingTranscripts(client: Client, matcher: Matcher, audiences: Audience[]): Matches['transcripts'] {
  const rows = client.db
    .select({ id: conversations.id, audience: conversations.audience, parts: messages.parts })
    .from(messages)
    .innerJoin(conversations, eq(conversations.id, messages.conversation))
    .where(and(inArray(conversations.audience, audiences), matcher.mayBeIn(client, messages.parts)))
    .all()
    .filter(({ parts }) => matcher.touches(parts.map((part) => (part.type === 'call' ? part.input : part.text))));
  const prompts = client.db
    .select({ id: conversations.id, audience: conversations.audience, system: segments.system })
    .from(segments)
    .innerJoin(conversations, eq(conversations.id, segments.conversation))
    .where(and(inArray(conversations.audience, audiences), matcher.mayBeIn(client, segments.system)))
    .all()
    .filter(({ system }) => matcher.matches(system));
  const results = client.db
    .select({ id: conversations.id, audience: conversations.audience, result: tasks.result })
    .from(tasks)
    .innerJoin(conversations, eq(conversations.id, tasks.parent))
    .where(inArray(conversations.audience, audiences))
    .all()
    .filter(({ result }) => matcher.touches(result));
  const scheduled = client.db
    .select()
    .from(schedules)
    .all()
    .flatMap(({ id, plan: { name, prompt, origin, destination, draft }, note }) => [
      ...(matcher.touches([name, prompt]) ? [{ id, audience: origin.audience }] : []),
      ...(matcher.touches(note) ? [{ id, audience: (draft ? origin : destination).audience }] : []),
    ])
    .filter(({ audience }) => audiences.includes(audience));
  return [
    ...new Map(
      [...rows, ...prompts, ...results, ...scheduled].map(({ id, audience }) => [id, { id, audience }]),
    ).values(),
  ];
}

function matchingRows(client: Client, matcher: Matcher): HistoryRow[] {
  const candidates = or(
    ...[history.text, history.speaker, history.files].map((column) => matcher.mayBeIn(client, column)),
  );
  return client.db
    .select()
    .from(history)
    .where(and(ne(history.channel, MEMORY_CHANNEL), candidates))
    .all()
    .filter(
      ({ kind, speaker, text, files }) =>
        matcher.matches(text) ||
        (kind === 'tool' && matcher.matches(speaker)) ||
        files?.some(({ name }) => matcher.matches(name)),
    );
}

export function findMatches(client: Client, matcher: Matcher, { audiences, person }: Erasure): Matches {
  const entries = [
    ...audiences.flatMap((audience) =>
      allFiles(client, audience).flatMap((file) => everythingIn(client, audience, file)),
    ),
    ...(audiences.includes(`private:${person}`) ? everythingIn(client, `private:${person}`, carriedFile(person)) : []),
  ];
  const changes = client.db.select().from(memoryChanges).where(inArray(memoryChanges.audience, audiences)).all();
  const matches: Matches = {
    entries: entries.filter(({ entry }) => entryMatches(matcher, entry)),
    rows: matchingRows(client, matcher).filter(({ audience }) => audiences.includes(audience)),
    changes: changes.filter(({ edits }) => edits.some(({ raw }) => entryMatches(matcher, parseEntry(raw)))),
    transcripts: matchingTranscripts(client, matcher, audiences),
  };
  if (Object.values(matches).some(({ length }) => length > 0)) return matches;
  // A notice repeats what is kept elsewhere, so it counts only when it is the last copy.
  const last = notices(client).filter(
    ({ audience, text }) => audiences.includes(audience) && matcher.matches(text ?? ''),
  );
  return { ...matches, transcripts: last.map(({ messageId, audience }) => ({ id: messageId, audience })) };
}

/** The audiences that could read what is erased, and so may hold the bot's own copies of it. */
export function reachOf({ entries, rows, changes, transcripts }: Matches): (audience: Audience) => boolean {
  const holders = new Set([...entries, ...rows, ...changes, ...transcripts].map(({ audience }) => audience));
  return (audience) =>
    holders.has(audience) || holders.has('shared') || (holders.has('team') && privateOwner(audience) !== undefined);
}

/** A summary may say the same in other words, so the one that covers an erased message goes too. */
function summariesOver(client: Client, rows: HistoryRow[]): number[] {
  const { id, channel, thread, audience, at } = history;
  const placeOf = (row: Pick<HistoryRow, 'channel' | 'thread' | 'audience'>) =>
    `${row.channel} ${row.thread} ${row.audience}`;
  const byPlace = new Map<string, { id: number; at: number }[]>();
  const summaries = client.db.select({ id, channel, thread, audience, at }).from(history);
  for (const one of summaries.where(eq(history.kind, 'summary')).orderBy(at).all()) {
    const there = byPlace.get(placeOf(one));
    if (there) there.push(one);
    else byPlace.set(placeOf(one), [one]);
  }
  return rows.flatMap((row) => byPlace.get(placeOf(row))?.find((one) => one.at >= row.at)?.id ?? []);
}

/** `spokenIn` are the conversations in which a matching message was written. Call it inside a transaction. */
export function eraseMatches(
  client: Client,
  search: Search,
  matcher: Matcher,
  matches: Matches,
  spokenIn: string[],
): void {
  const reaches = reachOf(matches);
  const audiences = allAudiences(client).filter(reaches);
  const copies = matchingRows(client, matcher).filter(
    ({ audience, kind }) => reaches(audience) && ['answer', 'tool', 'summary'].includes(kind),
  );
  const rows = [...matches.rows, ...copies];
  const summaries = summariesOver(
    client,
    rows.filter(({ kind }) => kind !== 'imported'),
  );
  markErased(client, rows);
  // A card or a notice may hold the words escaped, shortened or in other words, and a card goes to other audiences.
  deleteNotices(client, ({ audience, text }) => reaches(audience) || matcher.matches(text ?? ''));
  search.erase(client, [...new Set([...rows.map(({ id }) => id), ...summaries])]);

  const derived = ({ meta }: Entry) => spokenIn.some((id) => meta.conversation?.startsWith(id));
  const states = audiences.flatMap((audience) => entriesIn(client, audience, [stateFile(client, audience)]));
  const draft = new Draft(client);
  for (const { file, entry } of [
    ...matches.entries,
    ...states.filter(({ entry }) => derived(entry) || entryMatches(matcher, entry)),
  ]) {
    draft.replace(file, entry, derived(entry) ? undefined : remainder(matcher, entry));
  }
  // An archive file is named after its topic.
  const betrays = (file: string) => isArchive(file) && topicOf(file) !== UNFILED && matcher.matches(topicOf(file));
  for (const audience of audiences) {
    for (const file of archiveFiles(client, audience).filter(betrays))
      for (const entry of draft.entries(file)) {
        const section = matcher.matches(entry.section) ? '' : entry.section;
        archive(draft, { audience, file, entry: { ...entry, section } }, UNFILED);
      }
  }
  draft.save();
  mirrorNotes(client, search, audiences);

  for (const { id, audience, edits } of client.db.select().from(memoryChanges).all()) {
    if (!reaches(audience)) continue;
    const kept = edits
      .filter(({ raw }) => !entryMatches(matcher, parseEntry(raw)) && !derived(parseEntry(raw)))
      .map((edit) => ({
        ...edit,
        file: betrays(edit.file) ? archiveFile(client, audience, UNFILED, parseEntry(edit.raw).meta.date) : edit.file,
        section: matcher.matches(edit.section) ? '' : edit.section,
      }));
    if (kept.length === 0) client.db.delete(memoryChanges).where(eq(memoryChanges.id, id)).run();
    else if (JSON.stringify(kept) !== JSON.stringify(edits))
      client.db.update(memoryChanges).set({ edits: kept }).where(eq(memoryChanges.id, id)).run();
  }
  noteErasure(client);
}
