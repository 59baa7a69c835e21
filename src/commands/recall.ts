import { visibleAudiences } from '../base/audience.ts';
import { literal } from '../base/text.ts';
import { memoryWording } from '../base/wording/memory.ts';
import type { Client } from '../clients/client.ts';
import { excerpt, originOf, recall } from '../memory/recall.ts';
import type { HistoryRow } from '../store/history.ts';
import type { Command } from './command.ts';

const HITS = 8;
const AROUND = 3;

export function hitLine(client: Client, row: HistoryRow, query: string, limit: number): string {
  const { who, when, where } = originOf(client, row);
  const url = row.link && /^https?:\/\/[^\s<>()]+$/.test(row.link) ? row.link : undefined;
  const link = url ? ` · [${memoryWording[client.settings.language].link}](${url})` : '';
  return `- \`#${row.id}\` **${literal(who)}** · ${when} · ${literal(where)}${link}: ${literal(excerpt(row.text, query, limit))}`;
}

export const recallCommand: Command = {
  guests: true,
  async run({ client, search, event, scope }) {
    const words = memoryWording[client.settings.language];
    const query = event.args.trim();
    if (!query) return words.recallWhat;
    const id = /^#(\d{1,15})$/.exec(query)?.[1];
    const around = id ? search.surroundings(client, Number(id), visibleAudiences(scope), AROUND) : [];
    if (around.length)
      return around.map((row) => hitLine(client, row, '', row.id === Number(id) ? 3000 : 400)).join('\n');
    const rows = await recall(client, search, scope, query, { limit: HITS });
    return rows.length
      ? `${rows.map((row) => hitLine(client, row, query, 240)).join('\n')}\n\n${words.expand}`
      : words.nothingFound;
  },
};
