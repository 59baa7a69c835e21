// A feature's part in `/forget`. features/forget calls the parts, shows the card and keeps the job.

import { type Audience, privateOwner } from '../chat/audience.ts';
import type { Client } from '../clients/client.ts';
import type { CommandContext } from '../commands/command.ts';
import type { Search } from '../search/search.ts';
import type { Scan } from '../store/batches.ts';
import { getConversation } from '../store/conversations.ts';
import type { HistoryRow } from '../store/history.ts';
import type { Address } from '../util/ids.ts';
import type { Matcher } from './matcher.ts';

export interface ForgetQuery {
  client: Client;
  matcher: Matcher;
  /** The audiences that the requester may change. */
  audiences: Audience[];
  person: Address;
  /** Set when the erasure is repeated after a restore. What was written after this time stays. */
  until?: number;
  signal?: AbortSignal;
}

/** A line on the card. `label` is Markdown, and `text` is shortened and escaped. */
export interface CardLine {
  label: string;
  text: string;
}

/** What the features found, in the query's audiences only. */
export interface Findings {
  /** Things that were stored on purpose, such as memory entries. The card lists them. */
  entries: (CardLine & { audience: Audience })[];
  /** The audience of each copy that is kept for undoing a change. */
  undoCopies: Audience[];
  /** The audience of each transcript, prompt or result that quotes the words, by any unique id. */
  quotes: Map<string, Audience>;
}

export interface Matches extends Findings {
  rows: HistoryRow[];
  /** What the bot itself wrote or read for other audiences. */
  copies: HistoryRow[];
  /** The audiences of the entries, undo copies and rows. */
  owners: Audience[];
  /** The audiences of everything that was found. */
  holders: Audience[];
}

/** A match that only an external service holds, or may hold if it could not be searched. This shape is stored. */
export interface ExternalMatch {
  audience: Audience;
  source?: string;
}

type Sentences = (string | false | undefined)[];

/** What a feature adds to the card, in the order in which the card shows it. */
export interface ForgetPreview {
  /** Earlier versions of files that will be erased. */
  versions?: { audience: Audience }[];
  external?: ExternalMatch[];
  lines?: CardLine[];
  /** What else will be erased here. */
  erased?: Sentences;
  /** What will happen at another service. */
  elsewhere?: Sentences;
  /** What holds the words and will not be erased. */
  left?: Sentences;
  unsearched?: Sentences;
  /** Shown only when there is nothing to erase. */
  ifNothing?: Sentences;
}

export interface ErasureContext extends ForgetQuery {
  search: Search;
  /** Whether this audience's copies must go. */
  reaches(audience: Audience): boolean;
  /** The conversations in which a matching message was written. */
  spokenIn: string[];
  /** False after a restore that brought back only the database. */
  withFiles: boolean;
  /** Whether people's unanswered messages go too. */
  withUnread: boolean;
  external: { matches: ExternalMatch[]; audiences: Audience[] };
  /** Erases other words from open work, transcripts and recordings. */
  eraseQuotes(matcher: Matcher, reaches: ErasureContext['reaches']): Promise<void>;
  /** What the card reports at the end. */
  result: { versions: number; pending: string[] };
}

/**
 * The steps of an erasure, in the order in which they run. Each must be safe to repeat, since a crash restarts the job,
 * and must do long work in slices, as `changeMatching` does.
 */
export interface ForgetSteps {
  /** Stops runs whose tool calls hold the words. This and the next three steps run again once history is erased. */
  calls?(erasing: ErasureContext): unknown;
  /** Work that goes on outside a run. */
  background?(erasing: ErasureContext): unknown;
  /** Inbox items, cards and other things that wait to be read or decided. */
  pending?(erasing: ErasureContext): unknown;
  /** Records of what a prompt held. */
  snapshots?(erasing: ErasureContext): unknown;
  /** Prompts and notes for future work. */
  instructions?(erasing: ErasureContext): unknown;
  /** What was stored on purpose. Most features need only this step. */
  entries?(erasing: ErasureContext): unknown;
  /** Copies of past conversations. History is erased after this step. */
  recordings?(erasing: ErasureContext): unknown;
  transcripts?(erasing: ErasureContext): unknown;
  /** Copies at other services. Model calls that hold the words are blocked until this step ends. */
  external?(erasing: ErasureContext): unknown;
  databaseCopies?(erasing: ErasureContext): unknown;
  files?(erasing: ErasureContext): unknown;
}

export interface ForgetPart extends ForgetSteps {
  /** Adds to `found` and changes nothing. It runs for the card, and again before erasing. */
  find?(query: ForgetQuery, found: Findings): unknown;
  /** Does any slow search that only the card needs. The function that it returns runs in the card's transaction. */
  preview?(query: ForgetQuery, context: CommandContext): Promise<(matches: Matches) => ForgetPreview>;
}

/** Scans for the rows in which these columns may hold the words. */
export const scanFor = ({ matcher, signal }: ForgetQuery, ...columns: string[]): Scan => ({
  columns,
  test: matcher.mayMatch,
  signal,
});

/** Records a quote if `value` contains the words. If `audience` is omitted, `id` must be a conversation's. */
export function recordQuote(
  query: ForgetQuery,
  found: Findings,
  id: string,
  value: unknown,
  audience?: Audience,
): void {
  if (found.quotes.has(id)) return;
  const holder = audience ?? getConversation(query.client, id).audience;
  if (query.audiences.includes(holder) && query.matcher.touches(value)) found.quotes.set(id, holder);
}

export const reachesConversation = ({ client, reaches }: ErasureContext, id: string): boolean =>
  reaches(getConversation(client, id).audience);

/** Whether an audience can read the holders' data, and so may have the bot's copies of it. */
export const reachOf =
  (holders: Audience[]) =>
  (audience: Audience): boolean =>
    holders.includes(audience) ||
    holders.includes('shared') ||
    (holders.includes('team') && privateOwner(audience) !== undefined);

/** The audiences whose copy at another service must go. */
export function externalAudiences({ owners, holders }: Matches, external: ExternalMatch[] = []): Audience[] {
  const known = [...new Set([...owners, ...external.map(({ audience }) => audience)])];
  return known.length ? known : holders;
}
