import { visibleAudiences } from '../base/audience.ts';
import { literal } from '../base/text.ts';
import { memoryWording } from '../base/wording/memory.ts';
import { providerWording } from '../base/wording/providers.ts';
import type { Client } from '../clients/client.ts';
import { askProvider, besides, type ProviderAnswer, stillHeld } from '../memory/providers/read.ts';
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

export function providerLines(client: Client, { name, hits }: ProviderAnswer, query: string, limit: number): string[] {
  const { label } = providerWording[client.settings.language];
  return hits.map(({ text }) => `- **${name}** · ${label}: ${literal(excerpt(text, query, limit))}`);
}

export const recallCommand: Command = {
  guests: true,
  async run(context) {
    const { client, search, event, scope } = context;
    const words = memoryWording[client.settings.language];
    const query = event.args.trim();
    if (!query) return words.recallWhat;
    const id = /^#(\d{1,15})$/.exec(query)?.[1];
    const around = id ? search.surroundings(client, Number(id), visibleAudiences(scope), AROUND) : [];
    if (around.length)
      return around.map((row) => hitLine(client, row, '', row.id === Number(id) ? 3000 : 400)).join('\n');
    const [rows, answer] = await Promise.all([
      recall(client, search, scope, query, { limit: HITS }),
      askProvider(context, scope, query),
    ]);
    const lines = [
      ...rows.map((row) => hitLine(client, row, query, 240)),
      ...providerLines(client, besides(stillHeld(client, answer), rows), query, 240),
    ];
    const missing = answer.failed && providerWording[client.settings.language].noAnswer(answer.name);
    return [lines.join('\n') || words.nothingFound, rows.length && words.expand, missing].filter(Boolean).join('\n\n');
  },
};
