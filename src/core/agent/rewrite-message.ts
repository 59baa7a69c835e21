// Takes a chat message out of what was built on it: transcripts, the run that answers it, and summaries.
// `/forget` and an edit or a deletion on the platform share this. Call these inside a transaction.

import { and, eq, gte, sql } from 'drizzle-orm';
import type { Client } from '../clients/client.ts';
import { ERASED } from '../data/matcher.ts';
import type { Part } from '../model/model.ts';
import { history } from '../store/client-schema.ts';
import { type Conversation, findConversation } from '../store/conversations.ts';
import { type HistoryRow, recentHistory } from '../store/history.ts';
import { given, prepared } from '../store/prepared.ts';
import { openRun } from '../store/runs.ts';
import type { Address } from '../util/ids.ts';
import type { ConversationContext } from './context.ts';
import { interruptCalls } from './interrupt.ts';
import { lineText } from './message-lines.ts';
import { escapePromptTags } from './prompt-blocks.ts';
import { finishReply, stopWork } from './runs.ts';
import { endSegment, readTranscript, updateMessage } from './transcript.ts';
import { isFromPeople } from './user-message.ts';

/** Enough history rows to cover a burst of messages. */
const RECENT_ROWS = 20;

interface Rewrite {
  row: Pick<HistoryRow, 'speaker' | 'text'>;
  text: string;
  /** Also erase the model's answer to the message, and its tool calls. */
  withAnswer?: boolean;
}

/** The chat conversations in the channel or thread where a history row was written. */
export function conversationsAt(client: Client, { channel, thread, audience }: HistoryRow): Conversation[] {
  const place = { channel: channel as Address, thread: thread || undefined };
  return [false, true].flatMap((clientFacing) => findConversation(client, place, { audience, clientFacing }) ?? []);
}

function rewritten(text: string, { row, text: replacement }: Rewrite): string {
  const next = escapePromptTags(lineText({ ...row, text: replacement }));
  // The line must end there, or "ok" would be cut out of "ok, go ahead".
  const swap = (whole: string, line: string) => whole.replaceAll(`${line}\n`, () => `${next}\n`);
  const forms = [...new Set([lineText(row), escapePromptTags(lineText(row))])];
  return forms.reduce(swap, `${text}\n`).slice(0, -1);
}

const blanked = (part: Part): Part =>
  part.type === 'call' ? { ...part, input: {} } : { ...part, text: ERASED, images: undefined };

/** Replaces the messages' text in the transcript, and aborts any model call that contains the old text. */
export function rewriteTranscript(context: ConversationContext, rewrites: Rewrite[], keepImages = false): void {
  const { client, conversation } = context;
  let [inAnswer, changed] = [false, false];
  for (const message of readTranscript(context)) {
    const startsTurn = isFromPeople(message);
    if (startsTurn) inAnswer = false;
    const parts = message.parts.map((part) => {
      if (inAnswer && !startsTurn && (message.role === 'assistant' || part.type === 'result')) return blanked(part);
      if (part.type === 'call' || message.role === 'assistant') return part;
      let { text } = part;
      for (const rewrite of rewrites.filter(({ row }) => row.text)) {
        const before = text;
        text = rewritten(text, rewrite);
        inAnswer ||= startsTurn && text !== before && Boolean(rewrite.withAnswer);
      }
      return text === part.text ? part : { ...part, text, images: keepImages ? part.images : undefined };
    });
    if (parts.every((part, index) => part === message.parts[index])) continue;
    updateMessage(client, message.id, { parts });
    changed = true;
  }
  if (!changed) return;
  endSegment(context);
  interruptCalls(client, (_, purpose) => purpose.conversation === conversation.id);
}

/** Stops the run that answers these messages, unless it has done nothing yet and has other messages to answer. */
export function stopAnswering(context: ConversationContext, gone: (row: number) => boolean): void {
  const run = openRun(context.client, context.conversation.id);
  if (!run) return;
  const recent = recentHistory(context.client, context.conversation, RECENT_ROWS);
  const lastAnswer = recent.findLastIndex((row) => row.kind === 'answer' && row.run !== run.id);
  const asked = recent.slice(lastAnswer + 1).flatMap(({ id, kind }) => (kind === 'asked' ? [id] : []));
  const began = run.asked !== null && gone(run.asked);
  if (run.steps > 0 ? !began : !(began || asked.some(gone)) || !asked.every(gone)) return;
  // Its draft may repeat the message.
  finishReply(context, run, '');
  stopWork(context);
}

const firstSummarySince = prepared((db) =>
  db
    .select({ id: history.id })
    .from(history)
    .where(
      and(
        eq(history.channel, given('channel')),
        eq(history.thread, given('thread')),
        eq(history.audience, given('audience')),
        gte(history.at, given('at')),
        sql`+${history.kind} = 'summary'`,
      ),
    )
    .orderBy(history.at),
);

/** The summary that covers a history row. It may paraphrase the row, so it must be removed with it. */
export const findCoveringSummary = (client: Client, row: HistoryRow): number | undefined =>
  firstSummarySince(client).get(row)?.id;
