// Builds an answer from a stream's chunks. "Compatible" servers differ in most details, so little is taken for granted.
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { type Answer, type CallPart, callsOf, type ModelRequest, type StopReason, type Usage } from './model.ts';
import { imagesIn, type Reasoning } from './openai-messages.ts';

const words = z.string().nullish();
const tokens = z.number().int().nonnegative().nullish().catch(undefined);

const callPiece = z.object({
  index: z.number().nullish(),
  id: words,
  function: z.object({ name: words, arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});
const delta = z.object({
  content: z.union([z.string(), z.array(z.object({ type: z.string(), text: words }))]).nullish(),
  refusal: words,
  reasoning: words.catch(undefined),
  reasoning_content: words,
  reasoning_details: z.array(z.record(z.string(), z.unknown())).nullish(),
  tool_calls: z.array(callPiece).nullish(),
});
const counted = z.object({
  prompt_tokens: tokens,
  completion_tokens: tokens,
  total_tokens: tokens,
  prompt_cache_hit_tokens: tokens,
  prompt_tokens_details: z.object({ cached_tokens: tokens, cache_write_tokens: tokens }).nullish(),
});
const chunk = z.object({
  choices: z.array(z.object({ delta: delta.nullish(), finish_reason: words })).nullish(),
  usage: counted.nullish(),
});

interface Call {
  index: number | undefined;
  id: string;
  name: string;
  json: string;
  extra?: unknown;
}

// Both err on the high side, so that caps hold.
const BYTES_PER_TOKEN = 3;
const IMAGE_TOKENS = 1600;

const STOPS = new Map<string, StopReason>([
  ['length', 'length'],
  ['max_tokens', 'length'],
  ['model_length', 'context_full'],
  ['model_context_window_exceeded', 'context_full'],
  ['content_filter', 'refusal'],
  ['sensitive', 'refusal'],
]);
const BROKEN = ['error', 'abort', 'network_error', 'insufficient_system_resource'];

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Arguments that are no JSON object stay text, which no tool accepts: the model is told, and nothing runs. */
function inputOf(json: string): unknown {
  const once = parsed(json.trim() || '{}');
  const value = typeof once === 'string' ? parsed(once) : once;
  return value && typeof value === 'object' && !Array.isArray(value) ? value : json;
}

/** Some servers give every call the same index or id, and others repeat the name in every piece. */
function startsAnother(call: Call, id: string | null | undefined, name: string, json: string): boolean {
  if (!call.name || !name) return false;
  const newId = Boolean(id) && id !== call.id;
  if (parsed(call.json) !== undefined) return newId || name !== call.name || json.trim() !== '';
  return name === call.name ? newId && !call.json : newId || (!id && json !== '');
}

/** Some local models think aloud before they answer. */
function withoutThinking(content: string): string {
  const start = content.trimStart();
  if ('<think>'.startsWith(start)) return '';
  return start.replace(/^<think>[\s\S]*?(<\/think>\s*|$)/, '');
}

function estimatedInput({ system, tools, messages }: ModelRequest): number {
  const json = JSON.stringify([system, tools, messages], (key, value) => (key === 'base64' ? '' : value));
  return Math.ceil(Buffer.byteLength(json) / BYTES_PER_TOKEN) + imagesIn(messages).length * IMAGE_TOKENS;
}

export class AnswerReader {
  readonly #request: ModelRequest;
  readonly #calls: Call[] = [];
  readonly #reasoning: Reasoning = {};
  #content = '';
  #refused = false;
  #finish = '';
  #counted: z.infer<typeof counted> | undefined;
  /** Undefined until the first chunk. */
  #bytes: number | undefined;

  constructor(request: ModelRequest) {
    this.#request = request;
  }

  get text(): string {
    return withoutThinking(this.#content);
  }

  add(received: unknown): void {
    this.#bytes ??= 0;
    const { data } = chunk.safeParse(received);
    if (!data) throw new Error('The server sent something that is no part of a chat completion.');
    this.#counted = data.usage ?? this.#counted;
    this.#finish = data.choices?.[0]?.finish_reason?.toLowerCase() || this.#finish;
    const { content, refusal, reasoning, reasoning_content, reasoning_details, tool_calls } =
      data.choices?.[0]?.delta ?? {};
    const text = Array.isArray(content)
      ? content.map((part) => (part.type === 'text' && part.text) || '').join('')
      : (content ?? '');
    this.#content += text;
    this.#bytes += Buffer.byteLength(text + (reasoning_content || reasoning || ''));
    if (refusal) this.#refused = true;
    if (reasoning_content)
      this.#reasoning.reasoning_content = (this.#reasoning.reasoning_content ?? '') + reasoning_content;
    for (const detail of reasoning_details ?? []) this.#addDetail(detail);
    for (const piece of tool_calls ?? []) this.#addToCall(piece);
  }

  /** OpenRouter streams a block of reasoning in pieces, and wants it back whole. */
  #addDetail(detail: Record<string, unknown>): void {
    this.#reasoning.reasoning_details ??= [];
    const last = this.#reasoning.reasoning_details.at(-1);
    const sameBlock = last && last.type === detail.type && last.index === detail.index;
    if (!sameBlock || detail.type === 'reasoning.encrypted') {
      this.#reasoning.reasoning_details.push(detail);
      return;
    }
    for (const [key, value] of Object.entries(detail)) {
      if (value) last[key] = key === 'text' || key === 'summary' ? `${last[key] ?? ''}${value}` : value;
    }
  }

  #addToCall({ index: given, id, function: piece, extra_content }: z.infer<typeof callPiece>): void {
    const [index, name, args] = [given ?? undefined, piece?.name ?? '', piece?.arguments ?? ''];
    const json = typeof args === 'string' ? args : JSON.stringify(args);
    let call = this.#calls.findLast((one) => (index === undefined ? !id || one.id === id : one.index === index));
    if (call && startsAnother(call, id, name, json)) call = undefined;
    if (!call) {
      call = { index, id: '', name: '', json: '' };
      this.#calls.push(call);
    }
    call.id ||= id ?? '';
    if (name !== call.name) call.name += name;
    call.json += json;
    call.extra ??= extra_content ?? undefined;
    this.#bytes = (this.#bytes ?? 0) + Buffer.byteLength(name + json);
  }

  /** What the server did not count is estimated. Undefined if it has sent nothing. */
  usageSoFar(): Usage | undefined {
    return this.#bytes === undefined ? undefined : this.#usage();
  }

  #usage(): Usage {
    const { prompt_tokens, completion_tokens, total_tokens, prompt_cache_hit_tokens, prompt_tokens_details } =
      this.#counted ?? {};
    const prompt = prompt_tokens || estimatedInput(this.#request);
    const cacheRead = Math.min(prompt, prompt_tokens_details?.cached_tokens || prompt_cache_hit_tokens || 0);
    const cacheWrite = Math.min(prompt - cacheRead, prompt_tokens_details?.cache_write_tokens ?? 0);
    // Some servers count reasoning only in the total.
    const output = Math.max(completion_tokens ?? 0, prompt_tokens ? (total_tokens ?? 0) - prompt : 0);
    const estimated = Math.ceil((this.#bytes ?? 0) / BYTES_PER_TOKEN);
    return { input: prompt - cacheRead - cacheWrite, output: output || estimated, cacheRead, cacheWrite };
  }

  /** Ids and names are made fit for every provider, since the conversation may go on with another. */
  #callParts(): CallPart[] {
    const taken = new Set(this.#request.messages.flatMap(callsOf).map(({ id }) => id));
    return this.#calls.map((call) => {
      const id = /^[\w-]{1,40}$/.test(call.id) && !taken.has(call.id) ? call.id : `c${randomBytes(4).toString('hex')}`;
      taken.add(id);
      if (call.extra) this.#reasoning.extra_content = { ...this.#reasoning.extra_content, [id]: call.extra };
      const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
      return { type: 'call', id, name, input: inputOf(call.json) };
    });
  }

  #stop(): StopReason {
    const early = this.#refused ? 'refusal' : STOPS.get(this.#finish);
    if (early) return early;
    if (this.#calls.length) return 'tools';
    return /tool_call|function_call/.test(this.#finish) ? 'invalid' : 'done';
  }

  /** An answer holds calls exactly when it stops with `tools`: any other call may be cut short, and must never run. */
  answer(): Answer {
    if (!this.#finish) throw new Error('The answer ended before it was complete.');
    if (BROKEN.includes(this.#finish)) throw new Error(`The server broke the answer off (${this.#finish}).`);
    const [stop, { text }] = [this.#stop(), this];
    const parts = [
      ...(text.trim() ? [{ type: 'text' as const, text }] : []),
      ...(stop === 'tools' ? this.#callParts() : []),
    ];
    const raw = Object.keys(this.#reasoning).length ? this.#reasoning : undefined;
    return { message: { role: 'assistant', parts, raw }, stop, usage: this.#usage() };
  }
}
