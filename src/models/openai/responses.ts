// OpenAI's Responses API, which its reasoning models need for tools. Nothing is stored at OpenAI: each request carries
// the whole conversation, with the reasoning encrypted.
import type OpenAI from 'openai';
import { z } from 'zod';
import { callsOf, type Message, type ModelRequest, textOf } from '../../core/model/model.ts';
import type { AnswerReader } from './answer.ts';
import { StreamError } from './errors.ts';
import { reasoningOf } from './reasoning.ts';
import { fromUser, functionOf } from './request.ts';

type Item = OpenAI.Responses.ResponseInputItem;

/** Items go back without their ids, which the service would try to look up in its store. */
function assistantItems(message: Message): Item[] {
  const { encrypted = [], phase } = reasoningOf(message);
  const content = textOf(message).toWellFormed();
  const items: Item[] = [
    ...(content.trim() ? [{ role: 'assistant' as const, content, ...(phase && { phase }) }] : []),
    ...callsOf(message).map(
      ({ id, name, input }): Item => ({ type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) }),
    ),
  ];
  // Reasoning is refused without the item that followed it.
  if (!items.length) return [];
  return [
    ...encrypted.map((encrypted_content) => ({ type: 'reasoning', summary: [], encrypted_content }) as unknown as Item),
    ...items,
  ];
}

const userItems = (message: Message, images: boolean): Item[] =>
  fromUser(message, images).map((turn): Item => {
    if (turn.role === 'tool') return { type: 'function_call_output', call_id: turn.tool_call_id, output: turn.content };
    const content = turn.content.map((part) =>
      part.type === 'text'
        ? { type: 'input_text' as const, text: part.text }
        : { type: 'input_image' as const, image_url: part.image_url.url, detail: 'auto' as const },
    );
    return { role: 'user', content };
  });

export const toResponsesParams = (
  { model, system, tools, messages, maxTokens }: ModelRequest,
  images: boolean,
): OpenAI.Responses.ResponseCreateParamsStreaming => ({
  model,
  ...(system.trim() && { instructions: system.toWellFormed() }),
  input: messages.flatMap((one) => (one.role === 'user' ? userItems(one, images) : assistantItems(one))),
  // Left unset, `strict` is on here, and makes every optional argument required.
  ...(tools.length && { tools: tools.map((tool) => ({ type: 'function', ...functionOf(tool), strict: false })) }),
  max_output_tokens: maxTokens,
  store: false,
  include: ['reasoning.encrypted_content'],
  stream: true,
});

const text = z.string().nullish();
const item = z.object({
  type: z.string(),
  call_id: text,
  name: text,
  arguments: text,
  encrypted_content: text,
  phase: z.enum(['commentary', 'final_answer']).nullish().catch(undefined),
  content: z.array(z.object({ type: z.string(), text, refusal: text })).nullish(),
});
const event = z.object({
  type: z.string(),
  delta: text.catch(undefined),
  item: item.nullish(),
  response: z
    .object({
      output: z.array(item).nullish(),
      error: z.unknown().optional(),
      incomplete_details: z.object({ reason: text }).nullish(),
      usage: z.record(z.string(), z.unknown()).nullish(),
    })
    .nullish(),
});

/** Passes a response's events to the reader as the chat chunks that mean the same. */
export function responsesEvents(reader: AnswerReader): (received: unknown) => void {
  const add = (delta: object, finish_reason?: string) => reader.add({ choices: [{ delta, finish_reason }] });
  let itemsDone = 0;
  let streamedText = false;
  let separator = '';

  function addText(content: string): void {
    add({ content: separator + content });
    separator = '';
  }

  function addItem({ type, call_id, name, arguments: json, encrypted_content, phase, content }: z.infer<typeof item>) {
    const index = itemsDone++;
    if (type === 'function_call') add({ tool_calls: [{ index, id: call_id, function: { name, arguments: json } }] });
    if (type === 'reasoning' && encrypted_content) reader.addEncrypted(encrypted_content);
    if (type !== 'message') return;
    for (const part of content ?? []) {
      if (part.refusal) add({ refusal: part.refusal });
      else if (part.text && !streamedText) addText(part.text);
    }
    if (phase) reader.setPhase(phase);
    [streamedText, separator] = [false, '\n\n'];
  }

  return (received) => {
    const { data } = event.safeParse(received);
    if (!data) throw new Error('The server sent something that is no part of a response.');
    const { type, delta, response } = data;
    if (type === 'error') throw new StreamError(received);
    if (type === 'response.created') add({});
    else if (type === 'response.output_text.delta' && delta) {
      streamedText = true;
      addText(delta);
    } else if (delta) reader.count(delta);
    else if (type === 'response.output_item.done' && data.item) addItem(data.item);
    else if (/^response\.(completed|incomplete|failed)$/.test(type)) {
      const { input_tokens, output_tokens, input_tokens_details } = response?.usage ?? {};
      const tokens = { prompt_tokens: input_tokens, completion_tokens: output_tokens };
      reader.add({ usage: { ...tokens, prompt_tokens_details: input_tokens_details } });
      if (type === 'response.failed') throw new StreamError(response?.error ?? 'The response failed.');
      for (const late of response?.output?.slice(itemsDone) ?? []) addItem(late);
      const cutBy = response?.incomplete_details?.reason === 'content_filter' ? 'content_filter' : 'length';
      add({}, type === 'response.completed' ? 'stop' : cutBy);
    }
  };
}
