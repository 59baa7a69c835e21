// Formats a search hit for display.
import type { Client } from '../clients/client.ts';
import { defineMessages } from '../messages/language.ts';
import { type HistoryRow, MEMORY_CHANNEL } from '../store/history.ts';
import { localTime } from '../util/clock.ts';
import { clip, escapeMarkdown, oneLine } from '../util/text.ts';
import { MAX_QUERY, MAX_TERMS, termsOf } from './terms.ts';

const messages = defineMessages({ link: 'open' }, { link: '打开' });

/** The part of a long text that has the most words of the query. */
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

export function originOf(row: HistoryRow, zone: string): { who: string; when: string; where: string } {
  const time = localTime(row.at, zone);
  if (row.channel === MEMORY_CHANNEL) return { who: row.speaker, when: time.slice(0, 10), where: row.thread };
  const where = row.kind === 'imported' && row.thread ? `${row.channel} ${row.thread}` : row.channel;
  return { who: clip(oneLine(row.speaker), 80), when: time, where };
}

export const textWithFiles = ({ text, files }: HistoryRow): string =>
  [text, ...(files ?? []).map(({ name }) => `[file: ${name}]`)].join(' ');

export function hitLine(
  client: Client,
  row: HistoryRow,
  query: string,
  limit: number,
  zone = client.settings.timezone,
): string {
  const { who, when, where } = originOf(row, zone);
  const url = row.link && /^https?:\/\/[^\s<>()]+$/.test(row.link) ? row.link : undefined;
  const link = url ? ` · [${messages[client.settings.language].link}](${url})` : '';
  return `- \`#${row.id}\` **${escapeMarkdown(who)}** · ${when} · ${escapeMarkdown(where)}${link}: ${escapeMarkdown(excerpt(textWithFiles(row), query, limit))}`;
}
