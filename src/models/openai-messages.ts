import type OpenAI from 'openai';
import { callsOf, type Image, type Message, type ModelRequest, textOf } from './model.ts';

type Param = OpenAI.ChatCompletionMessageParam;
type Content = OpenAI.ChatCompletionContentPart;

/** What is kept as a message's `raw`: reasoning that its provider wants back, in the provider's own fields. */
export interface Reasoning {
  /** DeepSeek, Kimi and llama.cpp. */
  reasoning_content?: string;
  /** OpenRouter. */
  reasoning_details?: Record<string, unknown>[];
  /** Gemini's thought signatures, by call id. */
  extra_content?: Record<string, unknown>;
}

const UNSEEN = '[An image is left out here, because this model could not read it.]';

const reasoningOf = ({ raw }: Message): Reasoning => (raw ?? {}) as Reasoning;
const text = (words: string): Content => ({ type: 'text', text: words.toWellFormed() });

export const imagesIn = (messages: Message[]): Image[] =>
  messages.flatMap(({ parts }) => parts.flatMap((part) => (part.type === 'call' ? [] : (part.images ?? []))));

function fromAssistant(message: Message, wantsReasoning: boolean): Param[] {
  const { extra_content, ...reasoning } = reasoningOf(message);
  const content = textOf(message).toWellFormed();
  const tool_calls = callsOf(message).map(({ id, name, input }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(input) },
    ...(extra_content?.[id] !== undefined && { extra_content: extra_content[id] }),
  }));
  if (!tool_calls.length) return content.trim() ? [{ role: 'assistant', content, ...reasoning }] : [];
  // DeepSeek refuses a call without the field, also one that another model made.
  return [{ role: 'assistant', content, tool_calls, ...(wantsReasoning && { reasoning_content: '' }), ...reasoning }];
}

/** A tool message holds only text, so a result's images follow in a user message. */
function fromUser({ parts }: Message, sees: boolean): Param[] {
  const shown = (images: Image[] = []) =>
    images.map(
      ({ mediaType, base64 }): Content =>
        sees ? { type: 'image_url', image_url: { url: `data:${mediaType};base64,${base64}` } } : text(UNSEEN),
    );
  const results: Param[] = [];
  const content: Content[] = [];
  for (const part of parts) {
    if (part.type === 'text') content.push(...(part.text.trim() ? [text(part.text)] : []), ...shown(part.images));
    if (part.type !== 'result') continue;
    const said = `${part.failed ? 'Error: ' : ''}${part.text.trim() ? part.text.toWellFormed() : '(empty)'}`;
    results.push({ role: 'tool', tool_call_id: part.id, content: said });
    if (part.images?.length) content.push(text(`From the result of ${part.id}:`), ...shown(part.images));
  }
  if (!results.length && !content.length) content.push(text('(empty)'));
  return content.length ? [...results, { role: 'user', content }] : results;
}

/** Many chat templates refuse two user messages in a row, and some servers take a list only if it holds an image. */
function joined(params: Param[]): Param[] {
  const turns: Param[] = [];
  for (const param of params) {
    const last = turns.at(-1);
    if (last?.role === 'user' && param.role === 'user')
      last.content = [...(last.content as Content[]), ...(param.content as Content[])];
    else turns.push(param);
  }
  return turns.map((turn) =>
    turn.role === 'user' && Array.isArray(turn.content) && turn.content.every((part) => part.type === 'text')
      ? { role: 'user', content: turn.content.map((part) => part.text).join('\n\n') }
      : turn,
  );
}

export function toParams(
  { model, system, tools, messages, maxTokens }: ModelRequest,
  url: string,
  sees: boolean,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const wantsReasoning = /^deepseek-/.test(model) || messages.some((one) => reasoningOf(one).reasoning_content);
  const turns = messages.flatMap((one) =>
    one.role === 'user' ? fromUser(one, sees) : fromAssistant(one, wantsReasoning),
  );
  // OpenAI's newer models refuse the old name, and other servers ignore the new one.
  const isOpenAi = /(^|\.)openai\.(azure\.)?com$/.test(new URL(url).hostname);
  return {
    model,
    ...(isOpenAi ? { max_completion_tokens: maxTokens } : { max_tokens: maxTokens }),
    messages: [
      ...(system.trim() ? [{ role: 'system' as const, content: system.toWellFormed() }] : []),
      ...joined(turns),
    ],
    ...(tools.length && {
      tools: tools.map(({ name, description, schema }) => ({
        type: 'function',
        function: { name, description, parameters: { properties: {}, ...schema, type: 'object' } },
      })),
    }),
    stream: true,
    stream_options: { include_usage: true },
  };
}
