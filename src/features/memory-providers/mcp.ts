// Any MCP server as a memory provider. Settings say which tools to call and with what. The model is never offered them.

import type { CallToolResult } from '@modelcontextprotocol/client';
import type { McpCall, MemoryProviderSettings } from '../../core/config/settings.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import { termsOf } from '../../core/search/terms.ts';
import { MINUTE } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { parseJson } from '../../core/util/text.ts';
import type { Link } from '../mcp/index.ts';
import type { MemoryProvider, Owner, RawHit } from './provider.ts';

const TEXT_FIELDS = ['memory', 'text', 'content', 'fact'];

function fill(template: string, values: Record<string, string>): Record<string, unknown> {
  const slots = /\{(space|text|query)\}/g;
  return JSON.parse(template, (_, value: unknown) =>
    typeof value === 'string' ? value.replace(slots, (slot, name: string) => values[name] ?? slot) : value,
  );
}

const parsed = (text: string): unknown => parseJson(text) ?? text.split('\n');

/** A hit's space comes from the tag that it was stored with or, if the server reworded it, from a field. */
function hitsIn(value: unknown, space: string): RawHit[] {
  if (typeof value === 'string') {
    const tag = new RegExp(`\\[${space} (\\d+-\\d+)\\] (.*)`).exec(value);
    return tag ? [{ space, source: tag[1], text: tag[2] ?? '' }] : [];
  }
  if (!value || typeof value !== 'object') return [];
  const tagged = Object.values(value).flatMap((inner) => hitsIn(inner, space));
  if (tagged.length || !Object.values(value).includes(space)) return tagged;
  const text = TEXT_FIELDS.map((name) => Reflect.get(value, name)).find((field) => typeof field === 'string');
  return text ? [{ space, text }] : [];
}

export function mcpMemory(owner: Owner, link: Link, settings: MemoryProviderSettings, signal: AbortSignal) {
  const { create, add, search, erase } = settings;

  async function call(how: McpCall | undefined, values: Record<string, string>): Promise<CallToolResult | undefined> {
    if (!how) return undefined;
    const answer = await link.call(how.tool, fill(how.arguments ?? '{}', values), 2 * MINUTE, signal);
    if (answer.isError) throw new UserError(`The tool ${how.tool} reported an error.`);
    return answer;
  }

  return {
    async add(space, { source, texts }) {
      // `create` may fail because the space exists. After any other failure, `add` fails too.
      await call(create, { space }).catch(() => {});
      for (const text of texts) await call(add, { space, text: `[${space} ${source}] ${text}` });
    },
    async search(space, query, limit) {
      const answer = await call(search, { space, query });
      const blocks = answer?.content?.flatMap((block) => (block.type === 'text' ? [parsed(block.text)] : []));
      const hits = hitsIn(answer?.structuredContent ?? blocks, space);
      // A server may return the whole space unranked.
      const terms = new Set(termsOf(query));
      const scored = hits.map((hit) => ({ hit, score: new Set(termsOf(hit.text).filter((t) => terms.has(t))).size }));
      const unranked = hits.length > limit || !search?.arguments?.includes('{query}');
      const best = unranked ? scored.sort((a, b) => b.score - a.score) : scored;
      const related = best.filter(({ score }) => score > 0 || search?.arguments?.includes('{query}'));
      return related.slice(0, limit).map(({ hit }) => hit);
    },
    erase: async (space) => void (await call(erase, { space })),
    async check() {
      const messages = providerMessages[owner.settings.language];
      const listed = await link.inspect();
      if (!listed) throw link.failure?.problem ?? new UserError(messages.silent);
      const wanted = [create, add, search, erase].flatMap((how) => how?.tool ?? []);
      const missing = wanted.filter((tool) => !listed.some(({ name }) => name === tool));
      if (missing.length) throw new UserError(messages.noTools(missing.join(', ')));
    },
  } satisfies MemoryProvider;
}
