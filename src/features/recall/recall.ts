import { type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { excerpt, originOf, textWithFiles } from '../../core/search/hit-text.ts';
import type { Search } from '../../core/search/search.ts';
import type { HistoryRow } from '../../core/store/history.ts';
import { mirrorNotes } from '../memory/index.ts';

interface Asking {
  limit: number;
  excludeIds?: number[];
  /** The zone for dates in the query, if not the client's. */
  timezone?: string;
  /** Waits for the embedding model and its index, where a chat makes do with what is ready. */
  wait?: boolean;
}

export function recall(
  client: Client,
  search: Search,
  scope: Scope,
  query: string,
  asking: Asking,
): Promise<HistoryRow[]> {
  const audiences = visibleAudiences(scope);
  mirrorNotes(client, search, audiences);
  return search.find(client, query, { audiences, ...asking });
}

/** A hit as a model reads it. */
export function describeHit(row: HistoryRow, query: string, limit: number, zone: string): string {
  const { who, when, where } = originOf(row, zone);
  const text = excerpt(textWithFiles(row), query, limit);
  return `#${row.id} ${when} ${who} in ${where}${row.link ? ` ${row.link}` : ''}: ${text}`;
}
