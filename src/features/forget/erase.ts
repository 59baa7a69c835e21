// Carries out a confirmed `/forget`. It is a stored job that runs in many short transactions, so that it holds up
// nobody, and each part is safe to repeat, so that a crash only delays it.

import { noteErasure } from '../../core/agent/erasures.ts';
import { type CallFilter, interruptCalls, withCallsBlocked } from '../../core/agent/interrupt.ts';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import {
  type Erasing,
  type ExternalMatch,
  externalAudiences,
  type ForgetSteps,
  type Matches,
  reachOf,
} from '../../core/data/forget.ts';
import { Matcher } from '../../core/data/matcher.ts';
import type { WordHash } from '../../core/data/word-hash.ts';
import type { Search } from '../../core/search/search.ts';
import { sweepIndex } from '../../core/search/tables.ts';
import { changeMatching } from '../../core/store/batches.ts';
import { posts } from '../../core/store/client-schema.ts';
import { getConversation } from '../../core/store/conversations.ts';
import { deletePost } from '../../core/store/posts.ts';
import type { Address } from '../../core/util/ids.ts';
import { findMatches, loadParts } from './find.ts';
import { eraseFromConversations, eraseRows, findSpread } from './history.ts';
import { logErasure } from './log.ts';

/** This is stored in a proposal, so its shape is a file format. */
export interface Erasure {
  words: string | WordHash[];
  /** Those that the person who asked can see and may change. */
  audiences: Audience[];
  person: Address;
  external?: ExternalMatch[];
  /** The audiences in which the words were found. */
  holders?: Audience[];
  /** What the card says will be left. */
  left?: string;
}

/** What the first search found. A second, after a crash, would find only what was not erased yet. */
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
  /** It is repeated after a restore, so what was written since `at` stays. Without `files`, only rows came back. */
  repeat?: { files: boolean };
  progress?: Progress;
  save(progress: Progress): void;
  /** False calls it off before anything is erased. */
  allows(matches: Matches): boolean;
  signal?: AbortSignal;
}

export type Erased = Pick<Progress, 'entries' | 'messages'> & Erasing['result'];

const OPEN_WORK = ['calls', 'background', 'pending', 'snapshots'] as const;

/** Undefined if it was called off. */
export async function erase(client: Client, search: Search, run: ErasureRun): Promise<Erased | undefined> {
  const { id, erasure, at, repeat, signal } = run;
  const { audiences, person } = erasure;
  const matcher = new Matcher(erasure.words);
  const query = { client, matcher, audiences, person, until: repeat && at, signal };
  const parts = await loadParts(client);
  const runSteps = async (erasing: Erasing, ...steps: (keyof ForgetSteps)[]) => {
    for (const step of steps) for (const part of parts) await part[step]?.(erasing);
  };
  let reaches = reachOf(run.progress?.holders ?? erasure.holders ?? audiences);
  const holdsWords: CallFilter = ({ system, messages }, { conversation }) =>
    (!conversation || reaches(getConversation(client, conversation).audience)) &&
    matcher.touches([
      system,
      messages.flatMap(({ parts }) => parts.map((one) => (one.type === 'call' ? one.input : one.text))),
    ]);

  client.commit(() => noteErasure(client));
  const done = await withCallsBlocked(client, holdsWords, async () => {
    const matches = await findMatches(parts, query);
    if (!run.progress && !run.allows(matches)) return undefined;
    const holders = run.progress?.holders ?? [...new Set([...matches.holders, ...(erasure.holders ?? [])])];
    reaches = reachOf(holders);
    interruptCalls(client, holdsWords);
    const spread = await findSpread(client, matches.rows, signal);
    const progress = run.progress ?? {
      holders,
      atProvider: externalAudiences(matches, erasure.external),
      spokenIn: [...spread.spokenIn.keys()],
      entries: matches.entries.length,
      messages: matches.rows.length,
    };
    logErasure(client, id, { at, words: matcher.hashes(), person, audiences, holders, messageIds: spread.messageIds });
    run.save(progress);

    const erasing: Erasing = {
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
    await eraseFromConversations(client, spread, signal);
    await runSteps({ ...erasing, withUnread: true }, ...OPEN_WORK);
    await runSteps(erasing, 'instructions', 'entries', 'recordings');
    // The matches go after what was derived from them, since after a crash they are the way to it.
    const copies = matches.copies.filter(({ audience }) => reaches(audience));
    const ofCopies = (await findSpread(client, copies, signal)).derived;
    await eraseRows(client, search, spread.derived.concat(ofCopies, copies, matches.rows), signal);
    // Again, and the transcripts only now: until here, work could still read the words from history or memory.
    await runSteps(erasing, ...OPEN_WORK, 'transcripts');
    // A card or a notice may hold the words escaped, shortened or in other words, and a card goes to other audiences.
    await changeMatching(client, posts, { columns: ['text'], test: Boolean, signal }, (post) => {
      if (reaches(post.audience) || matcher.touches(post.text)) deletePost(client, post);
    });
    await runSteps(erasing, 'external');
    client.commit(() => noteErasure(client));
    return { erasing, progress };
  });
  if (!done) return undefined;
  await sweepIndex(client, signal);
  await runSteps(done.erasing, 'databaseCopies', 'files');
  return { entries: done.progress.entries, messages: done.progress.messages, ...done.erasing.result };
}
