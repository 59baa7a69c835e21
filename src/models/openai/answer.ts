// Builds an answer from a stream's chunks. "Compatible" servers differ in most details, so parsing is lenient.

import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import {
  type Answer,
  type CallPart,
  callsOf,
  imagesIn,
  type ModelRequest,
  type StopReason,
  type Usage,
} from '../../core/model/model.ts';
import { parseJson } from '../../core/util/text.ts';
import type { Reasoning } from './reasoning.ts';
import { alwaysReasons, mayOpenInPrompt, withoutReasoning } from './reasoning-tags.ts';

const optionalText = z.string().nullish();
const tokens = z.number().int().nonnegative().nullish().catch(undefined);

const callPiece = z.object({
  index: z.number().nullish(),
  id: optionalText,
  function: z.object({ name: optionalText, arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});
const delta = z.object({
  content: z.union([z.string(), z.array(z.object({ type: z.string(), text: optionalText }))]).nullish(),
  refusal: optionalText,
  reasoning: optionalText.catch(undefined),
  reasoning_content: optionalText,
  reasoning_details: z.array(z.record(z.string(), z.unknown())).nullish(),
  tool_calls: z.array(callPiece).nullish(),
});
const usageSchema = z.object({
  prompt_tokens: tokens,
  completion_tokens: tokens,
  total_tokens: tokens,
  prompt_cache_hit_tokens: tokens,
  cached_tokens: tokens,
  prompt_tokens_details: z.object({ cached_tokens: tokens, cache_write_tokens: tokens }).nullish(),
});
const chunk = z.object({
  choices: z
    .array(z.object({ delta: delta.nullish(), finish_reason: optionalText, usage: usageSchema.nullish() }))
    .nullish(),
  usage: usageSchema.nullish(),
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

/** Arguments that are not a JSON object stay a string, which no tool accepts, so the model gets an error. */
function inputOf(json: string): unknown {
  const once = parseJson(json.trim() || '{}');
  const value = typeof once === 'string' ? parseJson(once) : once;
  return value && typeof value === 'object' && !Array.isArray(value) ? value : json;
}

/** Some servers give every call the same index or id, and others repeat the name in every piece. */
function startsAnother(call: Call, id: string | null | undefined, name: string, json: string): boolean {
  if (!call.name || !name) return false;
  const newId = Boolean(id) && id !== call.id;
  if (parseJson(call.json) !== undefined) return newId || name !== call.name || json.trim() !== '';
  return name === call.name ? newId && !call.json : newId || (!id && json !== '');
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
  #refusal = '';
  #finish = '';
  #reported: z.infer<typeof usageSchema> | undefined;
  /** Undefined until the first chunk. */
  #bytes: number | undefined;
  /** Grows with each chunk that holds something, and not with a keep-alive. */
  received = 0;

  constructor(request: ModelRequest) {
    this.#request = request;
  }

  /** Whether the text so far may be reasoning whose closing tag is yet to come. */
  #mayBeReasoning(closed: boolean): boolean {
    return !closed && !Object.keys(this.#reasoning).length && mayOpenInPrompt(this.#request.model);
  }

  /** The text that is safe to show before the answer is complete. */
  draft(): string {
    const { text, closed } = withoutReasoning(this.#content, true);
    return this.#mayBeReasoning(closed) ? '' : text.trimStart();
  }

  /** Notes output of any kind, for the estimate of its cost. */
  count(text: string): void {
    this.#bytes = (this.#bytes ?? 0) + Buffer.byteLength(text);
    if (text) this.received++;
  }

  addEncrypted(reasoning: string): void {
    this.#reasoning.encrypted = [...(this.#reasoning.encrypted ?? []), reasoning];
    this.received++;
  }

  setPhase(phase: Reasoning['phase']): void {
    this.#reasoning.phase = phase;
  }

  add(received: unknown): void {
    this.#bytes ??= 0;
    const { data } = chunk.safeParse(received);
    if (!data) throw new Error('The server sent something that is no part of a chat completion.');
    // Moonshot reports usage inside the choice.
    this.#reported = data.usage ?? data.choices?.[0]?.usage ?? this.#reported;
    this.#finish = data.choices?.[0]?.finish_reason?.toLowerCase() || this.#finish;
    const { content, refusal, reasoning, reasoning_content, reasoning_details, tool_calls } =
      data.choices?.[0]?.delta ?? {};
    const text = Array.isArray(content)
      ? content.map((part) => (part.type === 'text' && part.text) || '').join('')
      : (content ?? '');
    this.#content += text;
    this.count(text + (refusal ?? '') + (reasoning_content || reasoning || ''));
    this.#refusal += refusal ?? '';
    if (reasoning_content)
      this.#reasoning.reasoning_content = (this.#reasoning.reasoning_content ?? '') + reasoning_content;
    else if (reasoning && !reasoning_details?.length)
      this.#reasoning.reasoning = (this.#reasoning.reasoning ?? '') + reasoning;
    for (const detail of reasoning_details ?? []) this.#addDetail(detail);
    for (const piece of tool_calls ?? []) this.#addToCall(piece);
  }

  /** OpenRouter streams a block of reasoning in pieces, and wants it back whole. */
  #addDetail(detail: Record<string, unknown>): void {
    this.received++;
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
    if (!call || startsAnother(call, id, name, json)) {
      call = { index, id: '', name: '', json: '' };
      this.#calls.push(call);
    }
    call.id ||= id ?? '';
    if (name !== call.name) call.name += name;
    call.json += json;
    call.extra ??= extra_content ?? undefined;
    this.count(name + json);
  }

  /** What the server did not count is estimated. Undefined if it has sent nothing. */
  usageSoFar(): Usage | undefined {
    return this.#bytes === undefined ? undefined : this.#usage();
  }

  #usage(): Usage {
    const { prompt_tokens, completion_tokens, total_tokens, prompt_cache_hit_tokens, prompt_tokens_details } =
      this.#reported ?? {};
    const prompt = prompt_tokens || estimatedInput(this.#request);
    const cached = prompt_tokens_details?.cached_tokens || prompt_cache_hit_tokens || this.#reported?.cached_tokens;
    const cacheRead = Math.min(prompt, cached || 0);
    const cacheWrite = Math.min(prompt - cacheRead, prompt_tokens_details?.cache_write_tokens ?? 0);
    // Some servers count reasoning only in the total.
    const output = Math.max(completion_tokens ?? 0, prompt_tokens ? (total_tokens ?? 0) - prompt : 0);
    const estimated = Math.ceil((this.#bytes ?? 0) / BYTES_PER_TOKEN);
    return { input: prompt - cacheRead - cacheWrite, output: output || estimated, cacheRead, cacheWrite };
  }

  /** Makes ids and names valid for every provider, since the conversation may continue with another. */
  #callParts(): CallPart[] {
    const taken = new Set(this.#request.messages.flatMap(callsOf).map(({ id }) => id));
    return this.#calls.map((call) => {
      const id = /^[\w-]{1,40}$/.test(call.id) && !taken.has(call.id) ? call.id : `c${randomBytes(4).toString('hex')}`;
      taken.add(id);
      // OpenRouter ties a signature to its call by the id.
      const signature = this.#reasoning.reasoning_details?.find((detail) => detail.id === call.id);
      if (signature) signature.id = id;
      if (call.extra) this.#reasoning.extra_content = { ...this.#reasoning.extra_content, [id]: call.extra };
      const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
      return { type: 'call', id, name, input: inputOf(call.json) };
    });
  }

  #stop(): StopReason {
    const early = this.#refusal ? 'refusal' : STOPS.get(this.#finish);
    if (early) return early;
    if (!this.#finish && (this.#reported?.completion_tokens ?? 0) >= this.#request.maxTokens) return 'length';
    if (this.#calls.length) return 'tools';
    return /tool_call|function_call/.test(this.#finish) ? 'invalid' : 'done';
  }

  /**
   * An answer holds calls exactly when it stops with `tools`: any other call may be cut short, and must never run.
   * `streamEnded`: the server marked the end of the stream, which some do without a finish reason.
   */
  answer(streamEnded: boolean): Answer {
    if (!this.#finish && !(streamEnded && this.received)) throw new Error('The answer ended before it was complete.');
    if (BROKEN.includes(this.#finish)) throw new Error(`The server broke the answer off (${this.#finish}).`);
    const [stop, visible] = [this.#stop(), withoutReasoning(this.#content)];
    const cutWhileReasoning =
      stop === 'length' && alwaysReasons(this.#request.model) && this.#mayBeReasoning(visible.closed);
    const text = cutWhileReasoning ? '' : visible.text.trimStart();
    const parts = [
      ...(text.trim() ? [{ type: 'text' as const, text }] : []),
      ...(stop === 'tools' ? this.#callParts() : []),
    ];
    const raw = Object.keys(this.#reasoning).length ? this.#reasoning : undefined;
    const reason = stop === 'refusal' && (this.#refusal || this.#finish);
    return { message: { role: 'assistant', parts, raw }, stop, usage: this.#usage(), ...(reason && { reason }) };
  }
}
