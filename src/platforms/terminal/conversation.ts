// The user's side of the terminal chat: parses typed lines, and tracks whether the bot is busy.
import type { Button } from '../../core/chat/events.ts';
import type { Language } from '../../core/messages/language.ts';
import type { Attach, Attachment, Input, Update } from './adapter.ts';
import { terminalMessages } from './messages.ts';
import { type Screen, Transcript } from './transcript.ts';

export interface ChatOptions {
  attach: Attach;
  language: Language;
  /** Switch to this client first. */
  client?: string;
}

export type Line =
  | Input
  | { kind: 'blank' }
  | { kind: 'exit' }
  | { kind: 'unknown-choice' }
  /** A button that needs an answer before it is pressed. */
  | { kind: 'question'; action: string; question: string };

// A choice is `/2`, never `2` or `yes`: those may answer a question of the agent's, and must not approve anything.
const CHOICE = /^\/(\d+)(?:\s+(.*))?$/s;
const COMMAND = /^\/([a-z][\w-]*)(?:\s+(.*))?$/is;

export function readLine(line: string, choice: (number: number) => Button | undefined): Line {
  const text = line.trim();
  if (!text) return { kind: 'blank' };
  const [, number, input] = CHOICE.exec(text) ?? [];
  if (number) {
    const button = choice(Number(number));
    if (!button) return { kind: 'unknown-choice' };
    const { action, ask } = button;
    if (!ask) return { kind: 'press', action };
    return input ? { kind: 'press', action, input } : { kind: 'question', action, question: ask };
  }
  const [, typed, args = ''] = COMMAND.exec(text) ?? [];
  const name = typed?.toLowerCase();
  if (name === 'exit' || name === 'quit') return { kind: 'exit' };
  return name ? { kind: 'command', name, args } : { kind: 'message', text };
}

export class Conversation {
  readonly transcript: Transcript;
  /** Starts as true, because the bot may have messages that were waiting for a chat to open. */
  busy = true;
  closed = false;
  /** Whether any input failed to reach the bot. */
  failed = false;
  readonly #attachment: Attachment;
  #inputs = 0;
  #waiting: (() => void)[] = [];

  constructor({ attach, language }: ChatOptions, screen: Screen, onChange?: () => void) {
    this.transcript = new Transcript(screen, language);
    this.#attachment = attach((update) => {
      if (update.kind === 'failed') screen.note(terminalMessages[language].notSent(update.reason));
      this.#apply(update);
      onChange?.();
    });
  }

  read(line: string): Line {
    return readLine(line, (number) => this.transcript.choice(number));
  }

  send(input: Input): void {
    if (this.closed) return;
    this.busy = true;
    this.#inputs++;
    this.#attachment.send(input);
  }

  /** Resolves when the bot has dealt with everything sent so far, or has gone. */
  async settled(): Promise<void> {
    if (this.busy) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  leave(): void {
    this.#attachment.detach();
  }

  #apply(update: Update): void {
    if (update.kind === 'message') this.transcript.show(update.id, update.message);
    else if (update.kind === 'removed') this.transcript.remove(update.id);
    else if (update.kind === 'failed') this.failed = true;
    else {
      this.closed ||= update.kind === 'closed';
      this.busy = update.kind === 'state' && (update.busy || update.inputs < this.#inputs);
      if (this.busy) return;
      this.transcript.flush();
      for (const resolve of this.#waiting.splice(0)) resolve();
    }
  }
}
