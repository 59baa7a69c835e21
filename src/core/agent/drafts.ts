// Models often write the result, call one more tool, and end with "Done" or with nothing.
// In a chat that earlier text has been posted. A schedule or a subagent hands over one text, which must hold it.

import { textOf } from '../model/model.ts';
import type { ConversationContext } from './context.ts';
import { readTranscript } from './transcript.ts';
import { isFromPeople } from './user-message.ts';

/** Shorter text is a remark, such as "I will check the calendar first." Bytes weigh Chinese fairly. */
const MIN_DRAFT_BYTES = 160;

/** The text that came with the model's tool calls since the last message from people, oldest first. */
export function textBeforeCalls(context: ConversationContext): string[] {
  const rows = readTranscript(context);
  return rows
    .slice(rows.findLastIndex(isFromPeople) + 1)
    .filter(({ role, parts }) => role === 'assistant' && parts.some(({ type }) => type === 'call'))
    .map((row) => textOf(row).trim())
    .filter(Boolean);
}

/** Strips control words, such as a schedule's marker for "nothing to report", from a result. */
export const parseResult = ({ client }: ConversationContext, text: string) =>
  client.features.emit('parseResult', text)[0] ?? { text, silent: false };

/** Prepends each earlier draft that `last` is too short to have repeated. */
export function withDrafts(context: ConversationContext, earlier: string[], last: string): string {
  const size = (text: string) => Buffer.byteLength(parseResult(context, text).text);
  const drafts = earlier.filter((text) => size(text) >= MIN_DRAFT_BYTES && size(text) > 2 * size(last));
  return [...drafts, last].filter(Boolean).join('\n\n') || (earlier.at(-1) ?? '');
}
