// Finds where a client's memory and database hold some words. It changes nothing.

import { type Audience, privateOwner } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Matcher } from '../../core/data/matcher.ts';
import { readMatching } from '../../core/store/batches.ts';
import { history, messages, posts, segments } from '../../core/store/client-schema.ts';
import { getConversation } from '../../core/store/conversations.ts';
import type { HistoryRow } from '../../core/store/history.ts';
import type { Address } from '../../core/util/ids.ts';
import { casesHolding } from '../learning/forget-cases.ts';
import { parseEntry } from '../memory/entries.ts';
import type { Found } from '../memory/files.ts';
import { entryMatches, findEntries } from '../memory/forget.ts';
import { MEMORY_CHANNEL } from '../memory/notes.ts';
import { memoryChanges } from '../memory/tables.ts';
import { schedules } from '../schedules/tables.ts';
import { tasks } from '../subagents/tables.ts';

export interface Query {
  matcher: Matcher;
  /** Those that the person who asked may change. */
  audiences: Audience[];
  person: Address;
  /** Messages written after this are not meant. */
  until?: number;
  signal?: AbortSignal;
}

export interface Matches {
  entries: Found[];
  rows: HistoryRow[];
  /** What the bot itself wrote or read for other audiences. */
  copies: HistoryRow[];
  /** How many changes in the undo journal hold a copy. */
  changes: number;
  /** How many conversations, schedules and cases hold it in a transcript, a prompt, a result or a note. */
  transcripts: number;
  /** The audiences of the entries, rows and changes. */
  owners: Audience[];
  /** The audiences of everything that was found. */
  holders: Audience[];
}

/** Whether an audience could read what the holders have, and so may hold the bot's own copies of it. */
export const reachOf =
  (holders: Audience[]) =>
  (audience: Audience): boolean =>
    holders.includes(audience) ||
    holders.includes('shared') ||
    (holders.includes('team') && privateOwner(audience) !== undefined);

/** By id, the audience of each. */
async function findTranscripts(client: Client, { matcher, audiences, signal }: Query): Promise<Map<string, Audience>> {
  const found = new Map<string, Audience>();
  const holding = (...columns: string[]) => ({ columns, test: matcher.mayMatch, signal });
  const note = (id: string, value: unknown, of?: Audience) => {
    if (found.has(id)) return;
    const audience = of ?? getConversation(client, id).audience;
    if (audiences.includes(audience) && matcher.touches(value)) found.set(id, audience);
  };
  await readMatching(client, messages, holding('parts'), (rows) => {
    for (const { conversation, parts } of rows)
      note(
        conversation,
        parts.map((part) => (part.type === 'call' ? part.input : part.text)),
      );
  });
  await readMatching(client, segments, holding('system'), (rows) => {
    for (const { conversation, system } of rows) note(conversation, system);
  });
  await readMatching(client, tasks, holding('result'), (rows) => {
    for (const { parent, result } of rows) note(parent, result);
  });
  await readMatching(client, schedules, holding('plan', 'note'), (rows) => {
    for (const { id, plan, note: written } of rows) {
      note(id, [plan.name, plan.prompt], plan.origin.audience);
      note(id, written, (plan.draft ? plan.origin : plan.destination).audience);
    }
  });
  for (const { file, audience } of casesHolding(client, matcher))
    if (audiences.includes(audience)) found.set(file, audience);
  return found;
}

const rowMatches = (matcher: Matcher, { kind, speaker, text, files }: HistoryRow): boolean =>
  matcher.matches(text) ||
  (kind === 'tool' && matcher.matches(speaker)) ||
  (files ?? []).some(({ name }) => matcher.matches(name));

export async function findMatches(client: Client, query: Query): Promise<Matches> {
  const { matcher, audiences, person, until = Number.POSITIVE_INFINITY, signal } = query;
  const holding = (...columns: string[]) => ({ columns, test: matcher.mayMatch, signal });
  const transcripts = await findTranscripts(client, query);
  const entries = await findEntries(client, matcher, audiences, person);
  const owners = new Set(entries.map(({ audience }) => audience));
  let changes = 0;
  await readMatching(client, memoryChanges, holding('edits'), (found) => {
    for (const { audience, edits } of found) {
      if (!audiences.includes(audience) || !edits.some(({ raw }) => entryMatches(matcher, parseEntry(raw)))) continue;
      owners.add(audience);
      changes++;
    }
  });
  const [rows, copies]: [HistoryRow[], HistoryRow[]] = [[], []];
  await readMatching(client, history, holding('text', 'speaker', 'files'), (found) => {
    for (const row of found) {
      if (row.channel === MEMORY_CHANNEL || row.at > until || !rowMatches(matcher, row)) continue;
      if (audiences.includes(row.audience)) {
        owners.add(row.audience);
        rows.push(row);
      } else if (['answer', 'tool', 'summary'].includes(row.kind)) copies.push(row);
    }
  });
  // A notice repeats what is kept elsewhere, so it counts only when it is the last copy.
  if (owners.size + transcripts.size === 0) {
    await readMatching(client, posts, holding('text'), (found) => {
      for (const { messageId, audience, text } of found)
        if (audiences.includes(audience) && matcher.touches(text)) transcripts.set(messageId, audience);
    });
  }
  const holders = [...new Set([...owners, ...transcripts.values()])];
  return { entries, rows, copies, changes, transcripts: transcripts.size, owners: [...owners], holders };
}
