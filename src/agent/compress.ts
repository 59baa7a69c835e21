// Replaces the middle of a long transcript with a summary. History keeps every word, so `recall` can bring it back.
import { and, between, eq } from 'drizzle-orm';
import { z } from 'zod';
import { clip, clipMiddle } from '../base/text.ts';
import { memoryWording } from '../base/wording/memory.ts';
import { askAside } from '../budget/helper.ts';
import type { Client } from '../clients/client.ts';
import { erasures } from '../memory/erasures.ts';
import { reviewConversation } from '../memory/review.ts';
import { contextTokens } from '../models/context.ts';
import type { Part } from '../models/model.ts';
import { messages } from '../store/client-schema.ts';
import { getConversation, removeFromInbox, turnItems, updateConversation } from '../store/conversations.ts';
import { placeOf, say } from '../store/outbox.ts';
import { defused, note, outside } from './marks.ts';
import { DROPPED, endSegment, outsideSources, readTranscript } from './transcript.ts';
import type { Talk, Turn } from './turn.ts';

type Row = ReturnType<typeof readTranscript>[number];

const TASK = `Summarise this part of a conversation for the assistant that must carry it on without it. Keep the goal, what people asked for and ruled out, decisions, names, numbers, file paths, what was done, and what is still open. Fold in the earlier summary, if there is one. Write in the conversation's language.`;
const ANSWER = z.object({ summary: z.string().min(1) });

const MOST_KEPT = 12;
/** Of one call to the helper model. */
const CHUNK_CHARS = 120_000;
const STALE_RESULT_CHARS = 1000;

/** Near enough for English and Chinese alike. The provider's own count replaces it after each answer. */
const tokensOf = (rows: Row[]): number =>
  Math.ceil(Buffer.byteLength(JSON.stringify(rows.map(({ parts }) => parts))) / 3.5);

function compressAt({ settings }: Client): number {
  const { compress_tokens, context_tokens = contextTokens(settings.models.main) } = settings.memory;
  return compress_tokens ?? context_tokens / 2;
}

const hasResults = (row: Row | undefined): boolean => row?.parts.some(({ type }) => type === 'result') ?? false;

/** Where the kept end begins. Never at a result, which would part it from its call. */
function tailStart(rows: Row[], most: number, tokens: number): number {
  let start = rows.length - 1;
  while (start > 1 && rows.length - start < most && tokensOf(rows.slice(start - 1)) <= tokens) start--;
  while (start > 1 && hasResults(rows[start])) start--;
  return start;
}

function partText(part: Part): string {
  if (part.type === 'call') return `(calls ${part.name} ${clip(JSON.stringify(part.input), 400)})`;
  return part.type === 'result' ? `(result: ${clipMiddle(part.text, 600)})` : clipMiddle(part.text, 20_000);
}

const rowText = ({ role, parts }: Row): string => `[${role}] ${parts.map(partText).join('\n')}`;

async function summarise(turn: Turn, rows: Row[], signal: AbortSignal): Promise<string | undefined> {
  const chunks: string[] = [];
  for (const text of rows.map(rowText)) {
    const last = chunks.at(-1);
    if (last !== undefined && last.length + text.length < CHUNK_CHARS) chunks[chunks.length - 1] = `${last}\n${text}`;
    else chunks.push(text);
  }
  let summary: string | undefined;
  for (const chunk of chunks) {
    const input = summary ? `Earlier summary:\n${summary}\n\nThen:\n${chunk}` : chunk;
    const question = {
      purpose: 'compression',
      conversation: turn.conversation.id,
      task: TASK,
      input,
      answer: ANSWER,
      signal,
    };
    summary = (await askAside(turn, question))?.summary;
    if (summary === undefined) break;
  }
  return summary;
}

/** With no helper model: the start of each message, as far as there is room. */
function digest(rows: Row[], chars: number): string {
  const spoken = rows.filter((row) => !hasResults(row));
  const each = Math.max(120, Math.floor(chars / spoken.length));
  const lines = spoken.map((row) =>
    clip(rowText(row).replace(/<note>[\s\S]*?<\/note>\n?/g, ''), row.summary ? chars / 2 : each),
  );
  return clipMiddle(lines.join('\n'), chars);
}

function replaceMiddle(talk: Talk, middle: Row[], tail: Row[], summary: string, checked: boolean): void {
  const { client, conversation } = talk;
  const [first, last] = [middle[0] as Row, middle.at(-1) as Row];
  const sources = outsideSources(talk);
  const heading = checked
    ? 'A summary of the messages left out here.'
    : 'Messages are left out here. No summary could be made; these are excerpts.';
  const text = `${note(`${heading} recall finds their exact words.`)}\n${sources.length ? outside(summary) : defused(summary)}`;
  client.db
    .delete(messages)
    .where(and(eq(messages.conversation, conversation.id), between(messages.id, first.id, last.id)))
    .run();
  client.db
    .insert(messages)
    .values({
      id: first.id,
      conversation: conversation.id,
      role: 'user',
      parts: [{ type: 'text', text }],
      summary: true,
      outside: sources.length ? sources : null,
    })
    .run();
  // The latest results are still being worked on.
  for (const row of tail.filter(hasResults).slice(0, hasResults(tail.at(-1)) ? -1 : undefined)) {
    const parts = row.parts.map((part) =>
      part.type === 'result' && part.text.length > STALE_RESULT_CHARS ? { ...part, text: DROPPED } : part,
    );
    client.db.update(messages).set({ parts }).where(eq(messages.id, row.id)).run();
  }
  endSegment(talk);
  updateConversation(client, conversation.id, {
    compressions: getConversation(client, conversation.id).compressions + 1,
  });
}

interface Compressed {
  before: number;
  after: number;
  /** False if the helper model gave no summary. */
  checked: boolean;
}

async function compressTo(
  turn: Turn,
  rows: Row[],
  start: number,
  signal: AbortSignal,
): Promise<Compressed | undefined> {
  const { client, conversation } = turn;
  const middle = rows.slice(1, start);
  const erased = erasures(client);
  await reviewConversation(turn, conversation.id, outsideSources(turn), signal);
  const summary = await summarise(turn, middle, signal);
  if (signal.aborted || erasures(client) !== erased) return undefined;
  const room = Math.floor(Math.max(400, Math.min(12_000, tokensOf(middle))));
  client.commit(() =>
    replaceMiddle(turn, middle, rows.slice(start), summary ?? digest(middle, room), summary !== undefined),
  );
  return { before: tokensOf(rows), after: tokensOf(readTranscript(turn)), checked: summary !== undefined };
}

/** Carries out a `/compress`, and says how it went. */
export async function compressOnRequest(turn: Turn): Promise<void> {
  const { client, conversation, closing } = turn;
  const request = turnItems(client, conversation.id).find(({ item }) => item.kind === 'compress');
  if (request?.item.kind !== 'compress') return;
  const { onlyFor } = request.item;
  const words = memoryWording[client.settings.language];
  const rows = readTranscript(turn);
  const start = tailStart(rows, 2, Number.POSITIVE_INFINITY);
  const hasMiddle = start > 1 && rows.slice(1, start).some(({ summary }) => !summary);
  const done = hasMiddle ? await compressTo(turn, rows, start, closing) : undefined;
  if (hasMiddle && !done) return;
  const text = done
    ? `${words.compressed(done.before, done.after)} ${done.checked ? '' : words.notSummarised}`.trim()
    : words.tooShort;
  client.commit(() => {
    say(client, placeOf(conversation), { text, onlyFor });
    removeFromInbox(client, request.id);
  });
}

/** `counted` is the provider's count of the last request and its answer. True if the transcript changed. */
export async function compressIfDue(turn: Turn, counted: number, signal: AbortSignal): Promise<boolean> {
  const rows = readTranscript(turn);
  const threshold = compressAt(turn.client);
  const since = rows.slice(rows.findLastIndex(({ role }) => role === 'assistant') + 1);
  const tokens = counted ? counted + tokensOf(since) : tokensOf(rows);
  if (tokens < threshold || since.length === 0) return false;
  const start = tailStart(rows, MOST_KEPT, Math.min(threshold, tokensOf(rows)) / 5);
  // Where the prompt and the kept ends alone pass the threshold, compressing at every step would gain nothing.
  if (start < 3 || tokensOf(rows.slice(1, start).filter(({ summary }) => !summary)) < tokensOf(rows) / 4) return false;
  return (await compressTo(turn, rows, start, signal)) !== undefined;
}
