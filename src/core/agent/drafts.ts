// Models often write the result, call one more tool, and end with "Done" or with nothing.
// In a chat that earlier text has been posted. A schedule or a subagent hands over one text, which must hold it.

import { textOf } from '../model/model.ts';
import type { ConversationContext } from './context.ts';
import { readTranscript } from './transcript.ts';
import { wasHeard } from './user-message.ts';

/** Shorter text before a call is a remark, such as "I will check the calendar first." Bytes weigh Chinese fairly. */
const MIN_DRAFT_BYTES = 160;

/** What the model has written beside its tool calls since a person last spoke, oldest first. */
export function textBeforeCalls(context: ConversationContext): string[] {
  const rows = readTranscript(context);
  return rows
    .slice(rows.findLastIndex(wasHeard) + 1)
    .filter(({ role, parts }) => role === 'assistant' && parts.some(({ type }) => type === 'call'))
    .map((row) => textOf(row).trim())
    .filter(Boolean);
}

/** A result as its readers would get it. */
export const parseResult = ({ client }: ConversationContext, text: string) =>
  client.features.emit('parseResult', text)[0] ?? { text, silent: false };

/** The last message, after any earlier draft that it is too short to have repeated. */
export function withDrafts(context: ConversationContext, earlier: string[], last: string): string {
  const size = (text: string) => Buffer.byteLength(parseResult(context, text).text);
  const drafts = earlier.filter((text) => size(text) >= MIN_DRAFT_BYTES && size(text) > 2 * size(last));
  return [...drafts, last].filter(Boolean).join('\n\n') || (earlier.at(-1) ?? '');
}
