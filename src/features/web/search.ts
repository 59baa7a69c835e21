// Web search by SearXNG, Brave or Anthropic. The operator configures these, so private addresses are allowed.

import { z } from 'zod';
import { whyWithheldFrom } from '../../core/config/variables.ts';
import { ModelError, type SearchHit, userText } from '../../core/model/model.ts';
import type { ToolContext } from '../../core/tools/tool.ts';
import { SECOND } from '../../core/util/clock.ts';
import { codeOf, OutsideError, proxyErrorIn, UserError } from '../../core/util/errors.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { deadline } from '../../core/util/timeout.ts';

const MAX_HITS = 8;
const TIME_LIMIT = 30 * SECOND;

const lenientString = z.string().catch('');
const searxngAnswer = z.object({
  results: z.array(z.object({ title: lenientString, url: lenientString, content: lenientString })),
  unresponsive_engines: z.array(z.unknown()).catch([]),
});
const braveAnswer = z.object({
  type: z.literal('search'),
  web: z
    .object({ results: z.array(z.object({ title: lenientString, url: lenientString, description: lenientString })) })
    .nullish(),
});

interface Service<T> {
  name: string;
  url: URL;
  headers?: Record<string, string>;
  answer: z.ZodType<T>;
  /** What the operator should check when the service refuses a request. */
  fix: string;
}

async function callService<T>(
  { name, url, headers, answer, fix }: Service<T>,
  { client, signal }: ToolContext,
): Promise<T> {
  const limit = deadline(client.clock, TIME_LIMIT, signal);
  try {
    const response = await fetch(url, {
      headers: { accept: 'application/json', ...headers },
      redirect: 'manual',
      signal: limit.signal,
    });
    const body = await response.text();
    if (response.status === 429) throw new UserError(`${name} is limiting searches. Try again shortly.`);
    if (!response.ok) throw new UserError(`${name} answered ${response.status}. ${fix}`);
    return answer.parse(JSON.parse(body));
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (limit.signal.aborted)
      throw new UserError(signal.aborted ? 'It was stopped.' : `${name} did not answer in time.`);
    if (error instanceof TypeError)
      throw new UserError(
        `${name} could not be reached (${proxyErrorIn(error)?.message ?? codeOf(error.cause) ?? 'no answer'}).`,
      );
    throw new UserError(`${name} did not answer with search results. ${fix}`);
  } finally {
    limit.cancel();
  }
}

function endpoint(root: string, route: string, query: Record<string, string>): URL {
  const url = new URL(root);
  url.pathname = url.pathname.replace(new RegExp(`(${route})?/*$`), route);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url;
}

const purposeOf = ({ conversation, runId }: ToolContext) => ({
  purpose: 'search',
  conversation: conversation.id,
  run: runId,
});

async function searchSearxng(root: string, q: string, context: ToolContext): Promise<SearchHit[]> {
  const url = endpoint(root, '/search', { q, format: 'json' });
  const fix = 'Check web.searxng_url, and that its settings.yml lists json under search.formats.';
  const { results, unresponsive_engines } = await callService(
    { name: 'SearXNG', url, answer: searxngAnswer, fix },
    context,
  );
  if (!results.length && unresponsive_engines.length)
    throw new UserError("SearXNG's search engines did not answer it.");
  return results.map(({ content, ...hit }) => ({ ...hit, snippet: content }));
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#x27': "'", '#39': "'" };
const stripHtml = (html: string) =>
  html.replace(/<\/?strong>/g, '').replace(/&(#?\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole);

async function searchBrave(key: string, q: string, context: ToolContext): Promise<SearchHit[]> {
  const { client, pay } = context;
  const withheld = whyWithheldFrom(client, 'BRAVE_API_URL', 'BRAVE_API_KEY');
  if (withheld) throw new UserError(withheld);
  const root = client.variable('BRAVE_API_URL') ?? 'https://api.search.brave.com';
  const service = {
    name: 'Brave',
    url: endpoint(root, '/res/v1/web/search', { q, count: String(MAX_HITS) }),
    headers: { 'x-subscription-token': key },
    answer: braveAnswer,
    fix: 'Check BRAVE_API_KEY.',
  };
  const search = () => callService(service, context);
  const { web } = await pay('brave', client.settings.web.search_usd, purposeOf(context), search, context.signal);
  return (web?.results ?? []).map(({ title, url, description }) => ({
    title: stripHtml(title),
    url,
    snippet: stripHtml(description),
  }));
}

async function searchAnthropic(query: string, context: ToolContext): Promise<SearchHit[]> {
  const request = {
    model: context.client.settings.models.helper,
    // Only cited passages come back readable, so they serve as the snippets.
    system: "Search the web once for the user's query. Then give one cited sentence from each useful result.",
    tools: [],
    messages: [userText(query)],
    maxTokens: 2000,
    cache: false,
    webSearch: true,
    noFallback: true,
    signal: context.signal,
  };
  const { found } = await context.model(request, purposeOf(context)).catch((error: unknown) => {
    throw error instanceof ModelError ? new OutsideError(`The search failed: ${error.message}`) : error;
  });
  if (Array.isArray(found)) return found;
  throw new OutsideError(`The search failed: ${found?.error ?? 'the helper model did not search'}.`);
}

export async function searchWeb(query: string, context: ToolContext): Promise<string> {
  const [root, key] = [context.client.settings.web.searxng_url, context.client.variable('BRAVE_API_KEY')];
  let hits: SearchHit[];
  if (root) hits = await searchSearxng(root, query, context);
  else if (key) hits = await searchBrave(key, query, context);
  else hits = await searchAnthropic(query, context);
  const lines = hits
    .filter(({ url }) => /^https?:\/\/\S+$/.test(url))
    .slice(0, MAX_HITS)
    .map(({ title, url, snippet }, index) =>
      `${index + 1}. ${clip(oneLine(title), 200)}\n${url}\n${clip(oneLine(snippet), 500)}`.trim(),
    );
  return lines.join('\n\n') || 'Nothing was found.';
}
