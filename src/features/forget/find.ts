// Finds where a client's data holds some words. It changes nothing.
import type { Client } from '../../core/clients/client.ts';
import { dataParts } from '../../core/data/feature-data.ts';
import {
  type Findings,
  type ForgetPart,
  type ForgetQuery,
  holding,
  type Matches,
  noteQuote,
} from '../../core/data/forget.ts';
import type { Matcher } from '../../core/data/matcher.ts';
import { readMatching } from '../../core/store/batches.ts';
import { history, posts } from '../../core/store/client-schema.ts';
import { type HistoryRow, MEMORY_CHANNEL } from '../../core/store/history.ts';

export const loadParts = (client: Client): Promise<ForgetPart[]> =>
  Promise.all(dataParts(client.features, 'forget').map((load) => load()));

const rowMatches = (matcher: Matcher, { kind, speaker, text, files }: HistoryRow): boolean =>
  matcher.matches(text) ||
  (kind === 'tool' && matcher.matches(speaker)) ||
  (files ?? []).some(({ name }) => matcher.matches(name));

export async function findMatches(parts: ForgetPart[], query: ForgetQuery): Promise<Matches> {
  const { client, matcher, audiences, until = Number.POSITIVE_INFINITY } = query;
  const found: Findings = { entries: [], undoCopies: [], quotes: new Map() };
  for (const part of parts) await part.find?.(query, found);
  const owners = new Set([...found.entries.map(({ audience }) => audience), ...found.undoCopies]);
  const [rows, copies]: [HistoryRow[], HistoryRow[]] = [[], []];
  await readMatching(client, history, holding(query, 'text', 'speaker', 'files'), (batch) => {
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
    await readMatching(client, posts, holding(query, 'text'), (batch) => {
      for (const { messageId, audience, text } of batch) noteQuote(query, found, messageId, text, audience);
    });
  }
  return { ...found, rows, copies, owners: [...owners], holders: [...new Set([...owners, ...found.quotes.values()])] };
}
