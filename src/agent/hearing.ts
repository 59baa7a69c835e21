// Turns what people wrote into the text of a user message.

import { and, desc, eq, gt, inArray, lt, min } from 'drizzle-orm';
import { privateOwner } from '../base/audience.ts';
import { localTime } from '../base/clock.ts';
import type { FileRef, MessageEvent, Said, Sender } from '../base/events.ts';
import type { AgentEvent } from '../base/inbox.ts';
import { clip, oneLine } from '../base/text.ts';
import { roleInChannel } from '../clients/roles.ts';
import { erasures } from '../memory/erasures.ts';
import {
  askProviderAtStart,
  besides,
  describeAnswer,
  NO_ANSWER,
  type ProviderAnswer,
  stillHeld,
} from '../memory/providers/read.ts';
import { sendSoon } from '../memory/providers/spaces.ts';
import { describeHit, relevantNotes } from '../memory/recall.ts';
import type { Message } from '../models/model.ts';
import { history } from '../store/client-schema.ts';
import { getConversation, unheardFiles, updateConversation } from '../store/conversations.ts';
import { addHistory, type HistoryRow, overheard } from '../store/history.ts';
import { placeOf } from '../store/outbox.ts';
import { getState, setState } from '../store/state.ts';
import { type Attachment, type Attachments, describeFile, tellFailures } from './attachments.ts';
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
  file?: Attachment;
}

/** The thread's messages if the bot may have missed some; undefined if the platform would not give them. */
async function readMissedThread(turn: Turn, events: MessageEvent[]): Promise<Said[] | undefined> {
  const { client, conversation, channel, log } = turn;
  // One DM serves all of a person's clients, so the platform's copy may be about another.
  if (privateOwner(conversation.audience)) return [];
  const keptUp =
    conversation.heardAt > 0 && client.settings.keep_history && !getState(client, unheardFiles(conversation.id));
  if (keptUp || !channel?.readThread || !events.some((event) => event.inThread)) return [];
  return channel.readThread(placeOf(conversation)).catch((error: unknown) => {
    log.warn({ err: error }, 'a thread could not be read');
    return undefined;
  });
}

export interface Background {
  thread: Said[] | undefined;
  notes: HistoryRow[];
  provided?: ProviderAnswer;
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
  const [thread, notes, provided] = await Promise.all([
    readMissedThread(turn, events),
    opening ? relevantNotes(client, search, conversation, opening).catch(noNotes) : [],
    askProviderAtStart(turn, conversation, opening),
  ]);
  return erasures(client) === erased ? { thread, notes, provided } : { thread, notes: [] };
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

function missedIn(thread: Said[], events: MessageEvent[], heardAt: number): Said[] {
  const askedAt = Math.max(...events.map(({ at }) => at));
  return thread.filter(
    (said) => said.at > heardAt && said.at <= askedAt && !events.some(({ messageId }) => messageId === said.messageId),
  );
}

/** The files to fetch before these messages are heard, the most wanted first. Only those of people who may talk. */
export function filesWanted(talk: Talk, events: MessageEvent[], { thread = [] }: Background): FileRef[] {
  const others = [
    ...events.flatMap(({ quoted }) => quoted ?? []),
    ...missedIn(thread, events, talk.conversation.heardAt).reverse(),
  ];
  return [...events, ...others.filter(({ sender, files }) => files && mayTalk(talk, sender))].flatMap(
    ({ files }) => files ?? [],
  );
}

function fileLine({ name: speaker }: Sender, ref: FileRef, attachments: Attachments): Line {
  const file = attachments.get(ref);
  const text = file ? describeFile(file) : `${clip(ref.name, 100)} [Not fetched: this sender may not talk to you.]`;
  return { speaker: `File from ${speaker}`, text, untrusted: true, file };
}

const fileLines = ({ sender, files = [] }: Said, attachments: Attachments): Line[] =>
  files.map((ref) => fileLine(sender, ref, attachments));

/** A sender's own voice note is their words, and is kept as such. Any other file is outside text. */
function takeOwnFiles(
  { client, conversation }: Talk,
  event: MessageEvent,
  attachments: Attachments,
): (Line | string)[] {
  const { sender, forwarded, files = [], link, at } = event;
  return files.flatMap<Line | string>((ref) => {
    const file = attachments.get(ref);
    if (!ref.voice || forwarded || !file?.speech) return [fileLine(sender, ref, attachments)];
    // A caption has the message's id already.
    const messageId = event.text || files.length > 1 ? undefined : event.messageId;
    const who = { speaker: sender.name, person: sender.id };
    addHistory(client, conversation, { kind: 'asked', ...who, text: file.speech, messageId, link, at });
    const text = [file.text, file.rest].filter(Boolean).join('\n');
    return [
      note('A voice note, transcribed; names may be misheard:'),
      { speaker: sender.name, text, untrusted: false },
    ];
  });
}

/** What others said here that the model has not heard. It is marked as heard. */
function takeBackground(talk: Talk, events: MessageEvent[], thread: Said[], attachments: Attachments): Line[] {
  const { client } = talk;
  const { id, heardAt, heardRow, voices } = getConversation(client, talk.conversation.id);
  const askedAt = Math.max(...events.map(({ at }) => at));
  const missed = missedIn(thread, events, heardAt);
  if (thread.length) setState(client, unheardFiles(id), undefined);
  const rows = overheard(client, talk.conversation, MOST_OVERHEARD);
  const speakers = [...missed.map(({ sender }) => sender.id), ...rows.flatMap(({ person }) => person ?? [])];
  updateConversation(client, id, {
    heardAt: Math.max(heardAt, askedAt),
    heardRow: rows.at(-1)?.id ?? heardRow,
    voices: [...new Set([...voices, ...speakers])],
  });
  const onlyKept = rows.filter((row) => !missed.some(({ messageId }) => messageId === row.messageId));
  const here = [...missed.map((said) => ({ ...lineOf(talk, said), at: said.at })), ...onlyKept];
  const said = latestOf([...(heardAt ? [] : beforeDmThread(talk)), ...here.sort((a, b) => a.at - b.at)]);
  return [...said, ...missed.flatMap((one) => fileLines(one, attachments))];
}

function linesOf(talk: Talk, event: MessageEvent, attachments: Attachments): (Line | string)[] {
  const { quoted, forwarded, sender, text } = event;
  return [
    ...(event.setup ? [note(SETUP_BRIEF)] : []),
    ...(quoted
      ? [note('The next message replies to this one:'), lineOf(talk, quoted), ...fileLines(quoted, attachments)]
      : []),
    forwarded
      ? { speaker: `Forwarded by ${sender.name}`, text, untrusted: true }
      : { speaker: sender.name, text, untrusted: false },
    ...takeOwnFiles(talk, event, attachments),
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
export function hear(
  talk: Talk,
  events: MessageEvent[],
  { thread, notes, provided = NO_ANSWER }: Background,
  attachments: Attachments,
  news: string,
) {
  const recalled = notes.map((row) => describeHit(talk.client, row, '', NOTE_CHARS));
  // Files may have been fetched since the provider answered, and something erased meanwhile.
  const external = describeAnswer(besides(stillHeld(talk.client, provided), [...events, ...notes]));
  const background = takeBackground(talk, events, thread ?? [], attachments);
  sendSoon(talk.client, Math.min(...events.map(({ at }) => at)));
  const lines = [
    note([timeNote(talk), news, thread ? '' : 'The earlier thread could not be read.'].filter(Boolean).join('\n')),
    ...(recalled.length ? [note(['From memory, in case it helps:', ...recalled].join('\n'))] : []),
    ...(external.length ? [note('From external memory, in case it helps:'), outside(external.join('\n'))] : []),
    ...(background.length ? [note('Said here earlier, as background:'), ...background, note('Said to you now:')] : []),
    ...events.flatMap((event) => linesOf(talk, event, attachments)),
  ];
  const files = [...new Set(lines.flatMap((line) => (typeof line === 'string' ? [] : (line.file ?? []))))];
  const images = files.flatMap(({ image }) => image ?? []);
  tellFailures(talk, files);
  return {
    images: images.length ? images : undefined,
    text: lines.map((line) => (typeof line === 'string' ? line : render(line))).join('\n'),
    sources: lines
      .flatMap((line) =>
        typeof line !== 'string' && line.untrusted
          ? [line.file ? `a file: ${clip(line.file.name, 60)}` : `a message: ${clip(line.speaker, 60)}`]
          : [],
      )
      .concat(external.length ? [`external memory: ${provided.name}`] : []),
  };
}

/** A subagent's goal is its instruction. What a background command printed is only data. */
export const hearEvent = (talk: Talk, { origin, text, outside: material }: AgentEvent): string =>
  origin === 'background'
    ? `${note(`${timeNote(talk)}\nWork that you started in the background has ended. Report on it.`)}\n${outside(text)}`
    : [note(timeNote(talk)), defused(text), ...(material ? [outside(material)] : [])].join('\n');
