// Turns what people wrote into the text of a user message.

import { and, desc, eq, gt, inArray, lt, min } from 'drizzle-orm';
import { privateOwner } from '../base/audience.ts';
import { localTime } from '../base/clock.ts';
import type { MessageEvent, Said, Sender } from '../base/events.ts';
import type { AgentEvent } from '../base/inbox.ts';
import { clip, oneLine } from '../base/text.ts';
import { roleInChannel } from '../clients/roles.ts';
import { erasures } from '../memory/erasures.ts';
import { describeHit, relevantNotes } from '../memory/recall.ts';
import type { Message } from '../models/model.ts';
import { history } from '../store/client-schema.ts';
import { getConversation, updateConversation } from '../store/conversations.ts';
import { type HistoryRow, overheard } from '../store/history.ts';
import { placeOf } from '../store/outbox.ts';
import { defused, note, outside } from './marks.ts';
import { SETUP_BRIEF } from './setup.ts';
import { isBlank } from './transcript.ts';
import type { Talk, Turn } from './turn.ts';

const MOST_OVERHEARD = 60;
const MOST_BEFORE_DM_THREAD = 6;
const NOTE_CHARS = 400;
const BACKGROUND_CHARS = 16_000;
const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

interface Line {
  speaker: string;
  text: string;
  untrusted: boolean;
}

/** The thread's messages if the bot may have missed some; undefined if the platform would not give them. */
async function readMissedThread(turn: Turn, events: MessageEvent[]): Promise<Said[] | undefined> {
  const { client, conversation, channel, log } = turn;
  // One DM serves all of a person's clients, so the platform's copy may be about another.
  if (privateOwner(conversation.audience)) return [];
  const keptUp = conversation.heardAt > 0 && client.settings.keep_history;
  if (keptUp || !channel?.readThread || !events.some((event) => event.inThread)) return [];
  return channel.readThread(placeOf(conversation)).catch((error: unknown) => {
    log.warn({ err: error }, 'a thread could not be read');
    return undefined;
  });
}

export interface Background {
  thread: Said[] | undefined;
  notes: HistoryRow[];
}

/** What has to be fetched before these messages can be heard. A new conversation brings the notes that fit it. */
export async function gatherBackground(turn: Turn, events: MessageEvent[]): Promise<Background> {
  const { client, search, conversation, log } = turn;
  const opening = events.length > 0 && isBlank(turn) ? events.map(({ text }) => text).join('\n') : '';
  const noNotes = (error: unknown) => {
    log.warn({ err: error }, 'notes could not be searched');
    return [];
  };
  const erased = erasures(client);
  const [thread, notes] = await Promise.all([
    readMissedThread(turn, events),
    opening ? relevantNotes(client, search, conversation, opening).catch(noNotes) : [],
  ]);
  return { thread, notes: erasures(client) === erased ? notes : [] };
}

const mayTalk = ({ client, conversation }: Talk, sender: Sender) =>
  Boolean(roleInChannel(client, sender, conversation));

const lineOf = (talk: Talk, { sender, text }: Said): Line => ({
  speaker: sender.name,
  text,
  untrusted: !mayTalk(talk, sender),
});

function render({ speaker, text, untrusted }: Line): string {
  const line = `${clip(oneLine(speaker), 60)}: ${text}`;
  return untrusted ? outside(line) : defused(line);
}

/** The first line, which says what a thread is about, and as many of the last as fit. */
function latestOf(lines: Line[]): Line[] {
  const clipped = lines.map((line) => ({ ...line, text: clip(line.text, BACKGROUND_CHARS / 2) }));
  let room = BACKGROUND_CHARS;
  const fits = ({ text }: Line) => {
    room -= text.length;
    return room >= 0;
  };
  return [...clipped.slice(0, 1).filter(fits), ...clipped.slice(1).reverse().filter(fits).reverse()];
}

/** The exchange that a thread in a DM branches from, as far as it was about this client. */
function beforeDmThread({ client: { db }, conversation: { channel, thread, audience } }: Talk): Line[] {
  if (!thread || !privateOwner(audience)) return [];
  const inDm = and(eq(history.channel, channel), eq(history.thread, ''), inArray(history.kind, ['asked', 'answer']));
  const next = db
    .select({ id: min(history.id) })
    .from(history)
    .where(and(inDm, gt(history.messageId, thread)))
    .get()?.id;
  return db
    .select()
    .from(history)
    .where(and(inDm, next ? lt(history.id, next) : undefined))
    .orderBy(desc(history.id))
    .limit(MOST_BEFORE_DM_THREAD)
    .all()
    .reverse();
}

/** What others said here that the model has not heard. It is marked as heard. */
function takeBackground(talk: Talk, events: MessageEvent[], thread: Said[]): Line[] {
  const { client } = talk;
  const { id, heardAt, heardRow, voices } = getConversation(client, talk.conversation.id);
  const askedAt = Math.max(...events.map(({ at }) => at));
  const missed = thread.filter(
    (said) => said.at > heardAt && said.at <= askedAt && !events.some(({ messageId }) => messageId === said.messageId),
  );
  const rows = overheard(client, talk.conversation, MOST_OVERHEARD);
  const speakers = [...missed.map(({ sender }) => sender.id), ...rows.flatMap(({ person }) => person ?? [])];
  updateConversation(client, id, {
    heardAt: Math.max(heardAt, askedAt),
    heardRow: rows.at(-1)?.id ?? heardRow,
    voices: [...new Set([...voices, ...speakers])],
  });
  const onlyKept = rows.filter((row) => !missed.some(({ messageId }) => messageId === row.messageId));
  const here = [...missed.map((said) => ({ ...lineOf(talk, said), at: said.at })), ...onlyKept];
  return latestOf([...(heardAt ? [] : beforeDmThread(talk)), ...here.sort((a, b) => a.at - b.at)]);
}

function linesOf(talk: Talk, event: MessageEvent): (Line | string)[] {
  const { quoted, forwarded, files, sender, text } = event;
  return [
    ...(event.setup ? [note(SETUP_BRIEF)] : []),
    ...(quoted ? [note('The next message replies to this one:'), lineOf(talk, quoted)] : []),
    forwarded
      ? { speaker: `Forwarded by ${sender.name}`, text, untrusted: true }
      : { speaker: sender.name, text, untrusted: false },
    ...(files?.length ? [note(`It came with ${files.length} file(s), which you cannot open. Say so.`)] : []),
  ];
}

function timeNote({ client }: Talk): string {
  const time = localTime(client.clock.now(), client.settings.timezone);
  return `Now: ${WEEKDAYS[new Date(time.slice(0, 10)).getUTCDay()]} ${time} ${client.settings.timezone}`;
}

/** Whether `hear` wrote it, so that it is what people said and not a result or a notice. */
export const wasHeard = ({ role, parts: [first] }: Pick<Message, 'role' | 'parts'>): boolean =>
  role === 'user' && first?.type === 'text' && first.text.startsWith('<note>Now: ');

/** One user message for a burst of people's messages, and the sources of the outside text in it. */
export function hear(talk: Talk, events: MessageEvent[], { thread, notes }: Background, news: string) {
  const recalled = notes.map((row) => describeHit(talk.client, row, '', NOTE_CHARS));
  const background = takeBackground(talk, events, thread ?? []);
  const lines = [
    note([timeNote(talk), news, thread ? '' : 'The earlier thread could not be read.'].filter(Boolean).join('\n')),
    ...(recalled.length ? [note(['From memory, in case it helps:', ...recalled].join('\n'))] : []),
    ...(background.length ? [note('Said here earlier, as background:'), ...background, note('Said to you now:')] : []),
    ...events.flatMap((event) => linesOf(talk, event)),
  ];
  return {
    text: lines.map((line) => (typeof line === 'string' ? line : render(line))).join('\n'),
    sources: lines.flatMap((line) =>
      typeof line !== 'string' && line.untrusted ? [`a message: ${clip(line.speaker, 60)}`] : [],
    ),
  };
}

/** A subagent's goal is its instruction. What a background command printed is only data. */
export const hearEvent = (talk: Talk, { origin, text, outside: material }: AgentEvent): string =>
  origin === 'background'
    ? `${note(`${timeNote(talk)}\nWork that you started in the background has ended. Report on it.`)}\n${outside(text)}`
    : [note(timeNote(talk)), defused(text), ...(material ? [outside(material)] : [])].join('\n');
