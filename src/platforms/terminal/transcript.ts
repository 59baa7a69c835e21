// Turns messages that are sent, edited and removed into lines that are only ever appended.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Button, Outgoing } from '../../core/chat/events.ts';
import type { Language } from '../../core/messages/language.ts';
import { printable } from '../../core/util/printable.ts';
import { fenced, oneLine } from '../../core/util/text.ts';
import { type Paint, renderMarkdown, settledLength } from './markdown.ts';
import { terminalMessages } from './messages.ts';

export interface Screen {
  /** Whether an unfinished reply is shown as it grows. A pipe gets finished messages only. */
  readonly streams: boolean;
  readonly paint: Paint;
  print(lines: string[]): void;
  /** Prints a notice from the chat itself, as opposed to the bot's answer. */
  note(text: string): void;
}

interface Entry {
  text: string;
  /** The start of `text` that is on the screen. */
  printed: string;
  fence?: string;
  unfinished: boolean;
  status?: string;
  choices: Map<number, Button>;
}

const isStop = (button: Button) => button.action.startsWith('stop:');

export class Transcript {
  readonly #entries = new Map<string, Entry>();
  readonly #screen: Screen;
  readonly #messages: (typeof terminalMessages)[Language];
  /** Numbers are never reused, so a card that arrives while someone types cannot change what they choose. */
  #lastChoice = 0;
  /** The last message printed, until a blank line closes it. */
  #open?: Entry;

  constructor(screen: Screen, language: Language) {
    this.#screen = screen;
    this.#messages = terminalMessages[language];
  }

  show(id: string, message: Outgoing): void {
    // A notice such as "Stopped." belongs after all that the reply had said by then.
    if (this.#screen.streams && !this.#entries.has(id)) this.#printHeldBack();
    const entry: Entry = this.#entries.get(id) ?? { text: '', printed: '', unfinished: true, choices: new Map() };
    this.#entries.set(id, entry);
    const buttons = message.buttons?.filter((button) => !isStop(button)) ?? [];
    entry.text = message.text;
    entry.status = message.status;
    entry.unfinished = buttons.length === 0 && Boolean(message.status || message.buttons?.some(isStop));

    if (!entry.text.startsWith(entry.printed) && entry.text.trimEnd() !== entry.printed.trimEnd()) {
      this.#close();
      this.#screen.note(this.#messages.replaced);
      entry.printed = '';
      entry.fence = undefined;
    }
    const fresh = entry.text.slice(entry.printed.length);
    if (!entry.unfinished) this.#printText(entry, fresh);
    else if (this.#screen.streams) this.#printText(entry, fresh.slice(0, settledLength(fresh)));
    if (message.file) this.#print(entry, this.#describeFile(message.file));
    if (message.status && !entry.unfinished) this.#print(entry, [printable(oneLine(message.status))]);
    this.#printChoices(entry, buttons);
    if (!entry.unfinished && this.#open === entry) this.#close();
  }

  remove(id: string): void {
    const entry = this.#entries.get(id);
    this.#entries.delete(id);
    if (!entry?.unfinished || !entry.printed) return;
    this.#close();
    this.#screen.note(this.#messages.withdrawn);
  }

  /** Prints any text that was held back. Call it when the bot is idle. */
  flush(): void {
    this.#printHeldBack();
    for (const entry of this.#unfinished()) entry.unfinished = false;
    this.#close();
  }

  /** What may still change: the end of the text that is arriving, and the running tool. */
  pending(): { lines: string[]; status?: string } {
    const entry = this.#unfinished().at(-1);
    if (!entry) return { lines: [] };
    const { lines } = renderMarkdown(entry.text.slice(entry.printed.length), this.#screen.paint, entry.fence);
    return { lines, status: entry.status && printable(oneLine(entry.status)) };
  }

  choice(number: number): Button | undefined {
    return [...this.#entries.values()].find(({ choices }) => choices.has(number))?.choices.get(number);
  }

  #unfinished(): Entry[] {
    return [...this.#entries.values()].filter((entry) => entry.unfinished);
  }

  #printHeldBack(): void {
    for (const entry of this.#unfinished()) this.#printText(entry, entry.text.slice(entry.printed.length));
  }

  #printText(entry: Entry, text: string): void {
    // A partial line was printed with a line break, so skip the real one.
    const rest = /[^\n]$/.test(entry.printed.slice(-1)) ? text.replace(/^\n/, '') : text;
    const { lines, fence } = renderMarkdown(rest, this.#screen.paint, entry.fence);
    entry.printed += text;
    entry.fence = fence;
    this.#print(entry, lines);
  }

  #print(entry: Entry, lines: string[]): void {
    if (lines.length === 0) return;
    if (this.#open !== entry) this.#close();
    this.#open = entry;
    this.#screen.print(lines);
  }

  #close(): void {
    if (this.#open && this.#screen.streams) this.#screen.print(['']);
    this.#open = undefined;
  }

  #printChoices(entry: Entry, buttons: Button[]): void {
    if (JSON.stringify(buttons) === JSON.stringify([...entry.choices.values()])) return;
    entry.choices = new Map(buttons.map((button) => [++this.#lastChoice, button]));
    const { paint } = this.#screen;
    const choices = [...entry.choices].map(
      ([n, { label }]) => `${paint('bold', `/${n}`)} ${printable(oneLine(label))}`,
    );
    if (choices.length > 0) this.#print(entry, [`${this.#messages.choose}  ${choices.join('   ')}`]);
  }

  #describeFile({ name, base64, path: saved }: NonNullable<Outgoing['file']>): string[] {
    if (saved) return [this.#messages.fileSaved(printable(saved))];
    const bytes = Buffer.from(base64, 'base64');
    if (isUtf8(bytes) && !bytes.includes(0)) {
      return renderMarkdown(fenced(printable(bytes.toString())), this.#screen.paint).lines;
    }
    const folder = fs.mkdtempSync(path.join(tmpdir(), 'steward-'));
    const file = path.join(folder, name.replace(/[^\p{L}\p{N}._-]|^\.+/gu, '_') || 'file');
    fs.writeFileSync(file, bytes);
    return [this.#messages.fileSaved(file)];
  }
}
