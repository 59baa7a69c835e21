import { type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Search } from '../../core/search/search.ts';
import { MAX_QUERY, MAX_TERMS, termsOf } from '../../core/search/terms.ts';
import type { HistoryRow } from '../../core/store/history.ts';
import { localTime } from '../../core/util/clock.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { MEMORY_CHANNEL, mirrorNotes } from '../memory/notes.ts';

interface Asking {
  limit: number;
  excludeIds?: number[];
  /** In which the query's dates are read, if not the client's. */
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

/** Of a long text, the part with the most words of the query. */
export function excerpt(text: string, query: string, limit: number): string {
  const flat = oneLine(text);
  if (flat.length <= limit) return flat;
  // No more of the query than the search itself used.
  const terms = [...new Set(termsOf(query.slice(0, MAX_QUERY)))].slice(0, MAX_TERMS);
  const lower = flat.toLowerCase();
  const windows = terms.flatMap((term) => {
    const at = lower.indexOf(term);
    if (at < 0) return [];
    const start = Math.max(0, at - (limit >> 2));
    const shown = lower.slice(start, start + limit);
    return { start, weight: terms.filter((one) => shown.includes(one)).length };
  });
  const start = windows.sort((a, b) => b.weight - a.weight)[0]?.start ?? 0;
  return clip(`${start ? '…' : ''}${flat.slice(start).replace(/^[\uDC00-\uDFFF]/, '')}`, limit);
}

/** Who, when and where. */
export function originOf(row: HistoryRow, zone: string): { who: string; when: string; where: string } {
  const time = localTime(row.at, zone);
  if (row.channel === MEMORY_CHANNEL) return { who: row.speaker, when: time.slice(0, 10), where: row.thread };
  const where = row.kind === 'imported' && row.thread ? `${row.channel} ${row.thread}` : row.channel;
  return { who: clip(oneLine(row.speaker), 80), when: time, where };
}

/** A row's words, and the names of the files that came with it. */
export const textWithFiles = ({ text, files }: HistoryRow): string =>
  [text, ...(files ?? []).map(({ name }) => `[file: ${name}]`)].join(' ');

/** A hit as a model reads it. */
export function describeHit(row: HistoryRow, query: string, limit: number, zone: string): string {
  const { who, when, where } = originOf(row, zone);
  const text = excerpt(textWithFiles(row), query, limit);
  return `#${row.id} ${when} ${who} in ${where}${row.link ? ` ${row.link}` : ''}: ${text}`;
}
