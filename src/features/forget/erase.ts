// Carries out a confirmed `/forget`. It is a stored job that runs in many short transactions, so that it holds up
// nobody, and each part is safe to repeat, so that a crash only delays it.
import fs from 'node:fs';
import { noteErasure } from '../../core/agent/erasures.ts';
import { type CallFilter, interruptCalls, withCallsBlocked } from '../../core/agent/interrupt.ts';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { Matcher } from '../../core/data/matcher.ts';
import type { WordHash } from '../../core/data/word-hash.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import type { Search } from '../../core/search/search.ts';
import { sweepIndex } from '../../core/search/tables.ts';
import { changeMatching } from '../../core/store/batches.ts';
import { posts } from '../../core/store/client-schema.ts';
import { getConversation } from '../../core/store/conversations.ts';
import { deletePost } from '../../core/store/posts.ts';
import type { Address } from '../../core/util/ids.ts';
import { dropVersion } from '../files/versions.ts';
import { scrubCases } from '../learning/forget-cases.ts';
import { allAudiences } from '../memory/files.ts';
import { eraseEntries, eraseUndoCopies, findEntries } from '../memory/forget.ts';
import { mirrorNotes } from '../memory/notes.ts';
import { PROVIDER_MARK, type ProviderHit } from '../memory-providers/read.ts';
import { allSpaces, namesOf, retireSpaces, spacesHolding, withhold } from '../memory-providers/spaces.ts';
import { scrubSchedules } from '../schedules/forget.ts';
import { scrubOpenWork, scrubTranscripts } from './conversations.ts';
import { deleteDatabaseCopies, findFiles, isVersionOf } from './files.ts';
import { findMatches, type Matches, reachOf } from './find.ts';
import { eraseFromConversations, eraseRows, findSpread } from './history.ts';
import { logErasure } from './log.ts';

/** This is stored in a proposal, so its shape is a file format. */
export interface Erasure {
  words: string | WordHash[];
  /** Those that the person who asked can see and may change. */
  audiences: Audience[];
  person: Address;
  /** What only a provider holds in those words, or may hold if it could not be searched. */
  external?: Pick<ProviderHit, 'audience' | 'source'>[];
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

/** The audiences whose copy at a provider must go. */
export function heldByProvider({ owners, holders }: Matches, { external = [] }: Erasure): Audience[] {
  const known = [...new Set([...owners, ...external.map(({ audience }) => audience)])];
  return known.length ? known : holders;
}

/** Returns what is still pending, if anything is. */
async function eraseAtProvider(client: Client, { erasure, repeat, signal }: ErasureRun, audiences: Audience[]) {
  if (allSpaces(client).length === 0) return undefined;
  // What a provider told a conversation may be in other words.
  const told = { matcher: new Matcher(PROVIDER_MARK), reaches: reachOf(audiences), signal };
  await scrubOpenWork(client, told);
  await scrubTranscripts(client, told, []);
  return client.commit(() => {
    scrubCases(client, told.matcher, told.reaches);
    for (const { audience, source } of erasure.external ?? []) if (source) withhold(client, audience, source);
    const spaces = spacesHolding(client, audiences);
    retireSpaces(client, spaces, repeat ? undefined : erasure.person);
    const words = providerMessages[client.settings.language];
    return spaces.length ? `${words.pending(namesOf(spaces))} ${words.willTell}` : undefined;
  });
}

async function eraseMemory(client: Client, search: Search, run: ErasureRun, matcher: Matcher, progress: Progress) {
  const { erasure, repeat, signal } = run;
  const reaches = reachOf(progress.holders);
  const memory = { matcher, audiences: allAudiences(client).filter(reaches), spokenIn: progress.spokenIn };
  const withFiles = repeat?.files ?? true;
  const entries = withFiles ? await findEntries(client, matcher, erasure.audiences, erasure.person) : [];
  client.commit(() => {
    if (withFiles) eraseEntries(client, entries, memory);
    // The index is swept afterwards, in pieces.
    mirrorNotes(client, search, memory.audiences);
  });
  await eraseUndoCopies(client, memory, reaches, signal);
  if (withFiles) client.commit(() => scrubCases(client, matcher, reaches));
}

/** Returns how many earlier versions went. */
async function eraseFiles(client: Client, { erasure, at, repeat, signal }: ErasureRun, matcher: Matcher) {
  if (repeat?.files === false) return 0;
  const wanted = isVersionOf(erasure.audiences, repeat && at);
  // Nobody waits here, so every document is read.
  const { versions } = await findFiles(client, matcher, wanted, signal ?? new AbortController().signal);
  signal?.throwIfAborted();
  for (const version of versions) {
    await fs.promises.rm(version.real, { force: true });
    dropVersion(client, version);
  }
  return versions.length;
}

export interface Erased extends Pick<Progress, 'entries' | 'messages'> {
  versions: number;
  pending?: string;
}

/** Undefined if it was called off. */
export async function erase(client: Client, search: Search, run: ErasureRun): Promise<Erased | undefined> {
  const { id, erasure, at, repeat, signal } = run;
  const { audiences, person } = erasure;
  const matcher = new Matcher(erasure.words);
  let reaches = reachOf(run.progress?.holders ?? erasure.holders ?? audiences);
  const holdsWords: CallFilter = ({ system, messages }, { conversation }) =>
    (!conversation || reaches(getConversation(client, conversation).audience)) &&
    matcher.touches([
      system,
      messages.flatMap(({ parts }) => parts.map((one) => (one.type === 'call' ? one.input : one.text))),
    ]);

  client.commit(() => noteErasure(client));
  const done = await withCallsBlocked(client, holdsWords, async () => {
    const matches = await findMatches(client, { matcher, audiences, person, until: repeat && at, signal });
    if (!run.progress && !run.allows(matches)) return undefined;
    const holders = run.progress?.holders ?? [...new Set([...matches.holders, ...(erasure.holders ?? [])])];
    reaches = reachOf(holders);
    interruptCalls(client, holdsWords);
    const spread = await findSpread(client, matches.rows, signal);
    const progress = run.progress ?? {
      holders,
      atProvider: heldByProvider(matches, erasure),
      spokenIn: [...spread.spokenIn.keys()],
      entries: matches.entries.length,
      messages: matches.rows.length,
    };
    logErasure(client, id, { at, words: matcher.hashes(), person, audiences, holders, messageIds: spread.messageIds });
    run.save(progress);

    const scrub = { matcher, reaches, signal };
    await eraseFromConversations(client, spread, signal);
    await scrubOpenWork(client, scrub, { audiences, until: repeat && at });
    await scrubSchedules(client, matcher, reaches, signal);
    await eraseMemory(client, search, run, matcher, progress);
    // The matches go after what was derived from them, since after a crash they are the way to it.
    const copies = matches.copies.filter(({ audience }) => reaches(audience));
    const ofCopies = (await findSpread(client, copies, signal)).derived;
    await eraseRows(client, search, spread.derived.concat(ofCopies, copies, matches.rows), signal);
    // Again, and the transcripts only now: until here, work could still read the words from history or memory.
    await scrubOpenWork(client, scrub);
    await scrubTranscripts(client, scrub, progress.spokenIn);
    // A card or a notice may hold the words escaped, shortened or in other words, and a card goes to other audiences.
    await changeMatching(client, posts, { columns: ['text'], test: Boolean, signal }, (post) => {
      if (reaches(post.audience) || matcher.touches(post.text)) deletePost(client, post);
    });
    const pending = await eraseAtProvider(client, run, progress.atProvider);
    client.commit(() => noteErasure(client));
    return { entries: progress.entries, messages: progress.messages, pending };
  });
  if (!done) return undefined;
  await sweepIndex(client, signal);
  await deleteDatabaseCopies(client, matcher, reaches);
  return { ...done, versions: await eraseFiles(client, run, matcher) };
}
