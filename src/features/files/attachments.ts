// Fetches, saves and reads the files that came with messages. It commits nothing, so it can be repeated after a crash.

import type { ConversationContext, StepContext } from '../../core/agent/context.ts';
import { CapReached } from '../../core/budget/meter.ts';
import type { FileRef } from '../../core/chat/events.ts';
import { teamPlaces } from '../../core/clients/roles.ts';
import { budgetMessages } from '../../core/messages/budget.ts';
import type { Image } from '../../core/model/transcript.ts';
import { enqueueMessage, placeOf } from '../../core/store/outbox.ts';
import { openRun } from '../../core/store/runs.ts';
import { messageOf, ProxyError, UserError } from '../../core/util/errors.ts';
import { explain, FileProblem, type Problem } from '../../core/util/file-problem.ts';
import { clip, escapeMarkdown } from '../../core/util/text.ts';
import { imageForModel } from '../documents/image.ts';
import { kindOf } from '../documents/kind.ts';
import { readDocument } from '../documents/read.ts';
import { fileMessages } from './messages.ts';
import { saveToInbox } from './received.ts';
import { linesOf, PAGE } from './text-file.ts';
import type { Location } from './workspace.ts';

export const MAX_FILES = 20;
/** Of all the files of one turn. */
const MAX_CHARS = 3 * PAGE;
const SET_UP_PROBLEMS: Problem[] = ['scope', 'noImageLibrary', 'unsaved'];

export interface Attachment {
  name: string;
  /** As the file tools name it. */
  path?: string;
  text?: string;
  /** How to get what `text` leaves out. */
  rest?: string;
  /** All the words of a recording. */
  speech?: string;
  image?: Image;
  /** Why it was not read, in words for the people here. */
  failure?: string;
  /** The cause, where the client's own people were given none. */
  forTeam?: string;
}

/** One step's files. */
export class Attachments {
  readonly #turn: StepContext;
  readonly #read = new Map<string, Attachment>();
  #room = MAX_CHARS;

  constructor(context: StepContext) {
    this.#turn = context;
  }

  get(ref: FileRef): Attachment | undefined {
    return this.#read.get(ref.id);
  }

  async fetch(ref: FileRef, signal: AbortSignal): Promise<void> {
    const file: Attachment = { name: clip(ref.name, 100) };
    try {
      if (this.#read.size < MAX_FILES) await this.#fill(file, ref, signal);
      else file.failure = fileMessages[this.#turn.client.settings.language].tooMany(MAX_FILES);
    } catch (error) {
      if (!signal.aborted) Object.assign(file, this.#failureOf(error));
    }
    this.#read.set(ref.id, file);
  }

  async #fill(file: Attachment, ref: FileRef, signal: AbortSignal): Promise<void> {
    const { channel } = this.#turn;
    if (!channel?.download) throw new FileProblem('unreachable');
    const { name, bytes } = await channel.download(ref, signal);
    signal.throwIfAborted();
    const saved = this.#save(name, bytes);
    file.path = saved.name;
    const kind = kindOf(bytes);
    if (kind === 'image') file.image = await imageForModel(bytes, signal);
    else if (kind === 'media' || ref.voice) {
      const { transcribeFile } = await import('../media/transcribe.ts');
      const run = openRun(this.#turn.client, this.#turn.conversation.id);
      file.speech = await transcribeFile(this.#turn, saved.real, signal, run?.id);
      const keep = () => this.#save(`${saved.name}.txt`, Buffer.from(file.speech ?? '')).name;
      this.#excerpt(file, file.speech, keep);
    } else this.#excerpt(file, await readDocument(bytes, saved.name, signal), () => saved.name);
  }

  #save(name: string, bytes: Buffer): Location {
    const { client, conversation, log } = this.#turn;
    try {
      return saveToInbox({ client, scope: conversation }, name, bytes);
    } catch (err) {
      log.error({ err }, 'a file could not be saved');
      throw new FileProblem('unsaved');
    }
  }

  /** Whole lines as `read_file` counts them, so that it can go on from there. */
  #excerpt(file: Attachment, text: string, pathOfWhole: () => string): void {
    const lines = linesOf(text);
    let [shown, count] = ['', 0];
    for (const line of lines) {
      if (shown.length + line.length > Math.min(PAGE, this.#room)) break;
      shown += line;
      count++;
    }
    this.#room -= shown.length;
    file.text = shown;
    if (count < lines.length)
      file.rest = `[${count} of ${lines.length} lines. For the rest: read_file ${pathOfWhole()}, offset ${count + 1}]`;
  }

  #failureOf(error: unknown): Pick<Attachment, 'failure' | 'forTeam'> {
    const { client, conversation, log } = this.#turn;
    const { language } = client.settings;
    const words = fileMessages[language];
    let cause = words.fault;
    if (error instanceof FileProblem) {
      cause = explain(error.problem, language);
      if (!SET_UP_PROBLEMS.includes(error.problem)) return { failure: cause };
    } else if (error instanceof CapReached) cause = budgetMessages[language].paused;
    else if (error instanceof ProxyError)
      cause = `${explain('unreachable', language)} (${escapeMarkdown(error.message)})`;
    else if (error instanceof UserError) cause = words.notTranscribed(escapeMarkdown(messageOf(error)));
    else log.error({ err: error }, 'a file could not be read');
    return conversation.clientFacing ? { failure: words.notNow, forTeam: cause } : { failure: cause };
  }
}

/** What the model is told of a file. Its name is outside text as much as its content. */
export function describeFile({ name, path, text, rest, speech, image, failure }: Attachment): string {
  const heading = `${path ? `saved as ${path}` : name}${speech ? ', transcribed' : ''}${image ? ', shown as an image' : ''}`;
  const body = failure ? [`[Not read, and the person has been told: ${failure}]`] : [text?.trimEnd(), rest];
  return [heading, ...body].filter(Boolean).join('\n');
}

/** Says why files were not read, whatever the model goes on to say. Call it inside a transaction. */
export function tellFailures({ client, conversation }: ConversationContext, files: Attachment[]): void {
  const words = fileMessages[client.settings.language];
  const lines = files.flatMap(({ name, failure }) => (failure ? [words.notRead(escapeMarkdown(name), failure)] : []));
  if (lines.length) enqueueMessage(client, placeOf(conversation), lines.join('\n\n'));
  for (const cause of new Set(files.flatMap(({ forTeam }) => forTeam ?? []))) {
    const notice = words.notReadIn(escapeMarkdown(client.settings.name), conversation.channel, cause);
    for (const place of teamPlaces(client)) enqueueMessage(client, place, notice);
  }
}
