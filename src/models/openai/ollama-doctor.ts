// Ollama cuts a prompt that is longer than its context without saying so, and its default is too small for the tools alone.
import { z } from 'zod';
import { SECOND } from '../../core/util/clock.ts';
import type { Finding } from '../../core/util/errors.ts';
import { connect, type Endpoint } from './client.ts';

/** Steward's prompt and tools leave no room for a conversation in less. */
const MIN_CONTEXT = 8192;

const loaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number().optional() })) });
const described = z.object({ parameters: z.string() });

export const isOllama = (name: string, url: string): boolean => name === 'ollama' || new URL(url).port === '11434';

/** The context size is known only for a model that is loaded, or whose Modelfile sets it. */
async function contextOf(endpoint: Endpoint, model: string): Promise<number | undefined> {
  const client = await connect({ ...endpoint, url: endpoint.url.replace(/\/v1$/, '') });
  const options = { signal: AbortSignal.timeout(10 * SECOND) };
  const running = loaded.safeParse(await client.get('/api/ps', options).catch(() => undefined)).data?.models;
  const tokens = running?.find(({ name }) => name === model || name === `${model}:latest`)?.context_length;
  if (tokens) return tokens;
  const shown = await client.post('/api/show', { ...options, body: { model } }).catch(() => undefined);
  return Number(/^num_ctx\s+(\d+)/m.exec(described.safeParse(shown).data?.parameters ?? '')?.[1]) || undefined;
}

/** `assumed` is the context that Steward counts on for this model. */
export async function checkOllamaContext(
  name: string,
  endpoint: Endpoint,
  model: string,
  assumed: number,
): Promise<Finding> {
  const subject = `Context of ${name}/${model}`;
  const tokens = await contextOf(endpoint, model);
  const raise = `Start Ollama with OLLAMA_CONTEXT_LENGTH=${Math.max(assumed, MIN_CONTEXT)}`;
  if (tokens === undefined) {
    const detail =
      'Not checked: the model is not loaded. With less than 24 GiB of VRAM, Ollama gives it only 4096 tokens.';
    return { level: 'warning', subject, detail, fix: `${raise}, run the model once, and check again.` };
  }
  if (tokens >= Math.max(assumed, MIN_CONTEXT)) return { level: 'ok', subject, detail: `${tokens} tokens.` };
  const detail = `Ollama gives it ${tokens} tokens, and cuts a longer prompt without saying so.`;
  if (tokens < MIN_CONTEXT) return { level: 'problem', subject, detail, fix: `${raise}.` };
  return { level: 'warning', subject, detail, fix: `${raise}, or set memory.context_tokens to ${tokens}.` };
}
