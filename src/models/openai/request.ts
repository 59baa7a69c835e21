import type OpenAI from 'openai';
import { callsOf, type Image, type Message, type ModelRequest, type ToolSpec, textOf } from '../../core/model/model.ts';
import type { Dialect } from './dialect.ts';
import { reasoningOf, reasoningText, withSignatures } from './reasoning.ts';

type Param = OpenAI.ChatCompletionMessageParam;
type Content = OpenAI.ChatCompletionContentPartText | OpenAI.ChatCompletionContentPartImage;
type UserTurn = { role: 'tool'; tool_call_id: string; content: string } | { role: 'user'; content: Content[] };

const UNSEEN = '[An image is left out here, because this model could not read it.]';

const text = (content: string): Content => ({ type: 'text', text: content.toWellFormed() });

export const functionOf = ({ name, description, schema }: ToolSpec) => ({
  name,
  description: description.toWellFormed(),
  parameters: { properties: {}, ...schema, type: 'object' },
});

function fromAssistant(message: Message, { reasoningContent, signatures }: Dialect): Param[] {
  const ids = callsOf(message).map(({ id }) => id);
  const { extra_content, reasoning_details } = withSignatures(reasoningOf(message), ids, signatures);
  const reasoning = {
    ...(reasoningContent === 'required' && { reasoning_content: reasoningText(reasoningOf(message)).toWellFormed() }),
    ...(reasoning_details && { reasoning_details }),
  };
  const content = textOf(message).toWellFormed();
  const tool_calls = callsOf(message).map(({ id, name, input }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(input) },
    ...(extra_content?.[id] !== undefined && { extra_content: extra_content[id] }),
  }));
  if (!tool_calls.length) return content.trim() ? [{ role: 'assistant', content, ...reasoning }] : [];
  return [{ role: 'assistant', content, tool_calls, ...reasoning }];
}

/** A tool message holds only text, so a result's images follow in a user message. */
export function fromUser({ parts }: Message, acceptsImages: boolean): UserTurn[] {
  const shown = (images: Image[] = []) =>
    images.map(
      ({ mediaType, base64 }): Content =>
        acceptsImages ? { type: 'image_url', image_url: { url: `data:${mediaType};base64,${base64}` } } : text(UNSEEN),
    );
  const results: UserTurn[] = [];
  const content: Content[] = [];
  for (const part of parts) {
    if (part.type === 'text') content.push(...(part.text.trim() ? [text(part.text)] : []), ...shown(part.images));
    if (part.type !== 'result') continue;
    const output = `${part.failed ? 'Error: ' : ''}${part.text.trim() ? part.text.toWellFormed() : '(empty)'}`;
    results.push({ role: 'tool', tool_call_id: part.id, content: output });
    if (part.images?.length) content.push(text(`From the result of ${part.id}:`), ...shown(part.images));
  }
  if (!results.length && !content.length) content.push(text('(empty)'));
  return content.length ? [...results, { role: 'user', content }] : results;
}

/** Many chat templates refuse two user messages in a row, and some servers take a list only if it holds an image. */
function mergeUserTurns(params: Param[]): Param[] {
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
  dialect: Dialect,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const turns = messages.flatMap((one) =>
    one.role === 'user' ? fromUser(one, dialect.images) : fromAssistant(one, dialect),
  );
  return {
    model,
    [dialect.maxTokensField]: maxTokens,
    ...(dialect.reasoningOff && { reasoning_effort: 'none' }),
    messages: [
      ...(system.trim() ? [{ role: 'system' as const, content: system.toWellFormed() }] : []),
      ...mergeUserTurns(turns),
    ],
    ...(tools.length && { tools: tools.map((tool) => ({ type: 'function', function: functionOf(tool) })) }),
    stream: true,
    stream_options: { include_usage: true },
  };
}
