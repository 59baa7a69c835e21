// Carries out a confirmed `/forget`. It runs in many short transactions so that it blocks no other work, and each step
// is idempotent so that the job can restart after a crash.

import { recordErasure } from '../../core/agent/erasures.ts';
import { type CallFilter, interruptCalls, withCallsBlocked } from '../../core/agent/interrupt.ts';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { dataParts } from '../../core/data/feature-data.ts';
import {
  type ErasureContext,
  type ExternalMatch,
  externalAudiences,
  type Findings,
  type ForgetPart,
  type ForgetQuery,
  type ForgetSteps,
  type Matches,
  reachOf,
  recordQuote,
  scanFor,
} from '../../core/data/forget.ts';
import { Matcher } from '../../core/data/matcher.ts';
import type { WordHash } from '../../core/data/word-hash.ts';
import type { Search } from '../../core/search/search.ts';
import { sweepIndex } from '../../core/search/tables.ts';
import { changeMatching, readMatching } from '../../core/store/batches.ts';
import { history, posts } from '../../core/store/client-schema.ts';
import { getConversation } from '../../core/store/conversations.ts';
import { type HistoryRow, MEMORY_CHANNEL } from '../../core/store/history.ts';
import { deletePost } from '../../core/store/posts.ts';
import type { Address } from '../../core/util/ids.ts';
import { eraseFromConversations, eraseRows, findFootprint } from './history.ts';
import { logErasure } from './log.ts';

/** Stored in a proposal, so its fields must not change. */
export interface Erasure {
  words: string | WordHash[];
  /** The audiences that the requester can see and change. */
  audiences: Audience[];
  person: Address;
  external?: ExternalMatch[];
  /** The audiences in which the words were found. */
  holders?: Audience[];
  /** The card's text about what will not be erased. */
  left?: string;
}

/** The result of the first search. It is saved, since a search after a crash finds only what is not erased yet. */
export interface Progress {
  holders: Audience[];
  atProvider: Audience[];
  spokenIn: string[];
  entries: number;
  messages: number;
}

export interface ErasureRun {
  id: string;
  erasure: Erasure;
  /** When it was confirmed. */
  at: number;
  /** Set when repeating after a restore. What was written since `at` stays. `files` is false if only rows came back. */
  repeat?: { files: boolean };
  progress?: Progress;
  save(progress: Progress): void;
  /** Returning false cancels the erasure before anything is erased. */
  allows(matches: Matches): boolean;
  signal?: AbortSignal;
}

export type Erased = Pick<Progress, 'entries' | 'messages'> & ErasureContext['result'];

export const loadParts = (client: Client): Promise<ForgetPart[]> =>
  Promise.all(dataParts(client.features, 'forget').map((load) => load()));

const rowMatches = (matcher: Matcher, { kind, speaker, text, files }: HistoryRow): boolean =>
  matcher.matches(text) ||
  (kind === 'tool' && matcher.matches(speaker)) ||
  (files ?? []).some(({ name }) => matcher.matches(name));

/** Finds where the client's data holds the words, and changes nothing. */
export async function findMatches(parts: ForgetPart[], query: ForgetQuery): Promise<Matches> {
  const { client, matcher, audiences, until = Number.POSITIVE_INFINITY } = query;
  const found: Findings = { entries: [], undoCopies: [], quotes: new Map() };
  for (const part of parts) await part.find?.(query, found);
  const owners = new Set([...found.entries.map(({ audience }) => audience), ...found.undoCopies]);
  const [rows, copies]: [HistoryRow[], HistoryRow[]] = [[], []];
  await readMatching(client, history, scanFor(query, 'text', 'speaker', 'files'), (batch) => {
    for (const row of batch) {
      if (row.channel === MEMORY_CHANNEL || row.at > until || !rowMatches(matcher, row)) continue;
      if (audiences.includes(row.audience)) {
        owners.add(row.audience);
        rows.push(row);
      } else if (['answer', 'tool', 'summary'].includes(row.kind)) copies.push(row);
    }
  });
  // A post only repeats what is stored elsewhere, so it counts only when it is the last copy.
  if (owners.size + found.quotes.size === 0) {
    await readMatching(client, posts, scanFor(query, 'text'), (batch) => {
      for (const { messageId, audience, text } of batch) recordQuote(query, found, messageId, text, audience);
    });
  }
  return { ...found, rows, copies, owners: [...owners], holders: [...new Set([...owners, ...found.quotes.values()])] };
}

const OPEN_WORK = ['calls', 'background', 'pending', 'snapshots'] as const;

/** Undefined if it was cancelled. */
export async function erase(client: Client, search: Search, run: ErasureRun): Promise<Erased | undefined> {
  const { id, erasure, at, repeat, signal } = run;
  const { audiences, person } = erasure;
  const matcher = new Matcher(erasure.words);
  const query = { client, matcher, audiences, person, until: repeat && at, signal };
  const parts = await loadParts(client);
  const runSteps = async (erasing: ErasureContext, ...steps: (keyof ForgetSteps)[]) => {
    for (const step of steps) for (const part of parts) await part[step]?.(erasing);
  };
  let reaches = reachOf(run.progress?.holders ?? erasure.holders ?? audiences);
  const holdsWords: CallFilter = ({ system, messages }, { conversation }) =>
    (!conversation || reaches(getConversation(client, conversation).audience)) &&
    matcher.touches([
      system,
      messages.flatMap(({ parts }) => parts.map((one) => (one.type === 'call' ? one.input : one.text))),
    ]);

  client.commit(() => recordErasure(client));
  const done = await withCallsBlocked(client, holdsWords, async () => {
    const matches = await findMatches(parts, query);
    if (!run.progress && !run.allows(matches)) return undefined;
    const holders = run.progress?.holders ?? [...new Set([...matches.holders, ...(erasure.holders ?? [])])];
    reaches = reachOf(holders);
    interruptCalls(client, holdsWords);
    const footprint = await findFootprint(client, matches.rows, signal);
    const progress = run.progress ?? {
      holders,
      atProvider: externalAudiences(matches, erasure.external),
      spokenIn: [...footprint.spokenIn.keys()],
      entries: matches.entries.length,
      messages: matches.rows.length,
    };
    const { messageIds } = footprint;
    logErasure(client, id, { at, words: matcher.hashes(), person, audiences, holders, messageIds });
    run.save(progress);

    const erasing: ErasureContext = {
      ...query,
      search,
      reaches,
      spokenIn: progress.spokenIn,
      withFiles: repeat?.files ?? true,
      withUnread: false,
      external: { matches: erasure.external ?? [], audiences: progress.atProvider },
      eraseQuotes: (matcher, reaches) =>
        runSteps(
          { ...erasing, matcher, reaches, spokenIn: [], withFiles: true },
          ...OPEN_WORK,
          'transcripts',
          'recordings',
        ),
      result: { versions: 0, pending: [] },
    };
    await eraseFromConversations(client, footprint, signal);
    await runSteps({ ...erasing, withUnread: true }, ...OPEN_WORK);
    await runSteps(erasing, 'instructions', 'entries', 'recordings');
    // The matches are erased last, since after a crash the derived rows can be found only through them.
    const copies = matches.copies.filter(({ audience }) => reaches(audience));
    const ofCopies = (await findFootprint(client, copies, signal)).derived;
    await eraseRows(client, search, footprint.derived.concat(ofCopies, copies, matches.rows), signal);
    // Open work is erased again, and transcripts only now, since until here a run could still read the words.
    await runSteps(erasing, ...OPEN_WORK, 'transcripts');
    // Posts are deleted by audience, as one may paraphrase the words, and by text, as cards go to other audiences.
    await changeMatching(client, posts, { columns: ['text'], test: Boolean, signal }, (post) => {
      if (reaches(post.audience) || matcher.touches(post.text)) deletePost(client, post);
    });
    await runSteps(erasing, 'external');
    client.commit(() => recordErasure(client));
    return { erasing, progress };
  });
  if (!done) return undefined;
  await sweepIndex(client, signal);
  await runSteps(done.erasing, 'databaseCopies', 'files');
  return { entries: done.progress.entries, messages: done.progress.messages, ...done.erasing.result };
}
