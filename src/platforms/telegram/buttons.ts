// Inline buttons, and the follow-up questions that some of them ask. Both survive a restart.
import type { InlineKeyboardMarkup } from 'grammy/types';
import type { Button, MessageEvent, PressEvent } from '../../core/chat/events.ts';
import type { PlatformHost } from '../../core/chat/platform.ts';
import { localId, sha256 } from '../../core/util/ids.ts';
import { clip } from '../../core/util/text.ts';
import type { TelegramApi } from './api.ts';
import { telegramMessages } from './messages.ts';
import { escapeMentions } from './render.ts';
import { targetOf } from './targets.ts';

interface OpenQuestion {
  press: string;
  channel: string;
  person: string;
  action: string;
  messageId: number;
  /** The event key of the answer, so that a redelivery is still treated as the answer. */
  answer?: string;
}

const MAX_STORED = 200;
const MAX_OPEN_PER_PERSON = 20;
const BUTTONS_PER_ROW = 2;
const STYLES = { primary: 'success', danger: 'danger' } as const;

/** Callback data is limited to 64 bytes, so a button with a question carries the id of the stored question. */
export function readData(data: string): { action: string; question?: string } {
  const [prefix, question] = /^\?([0-9a-f]{7})|^=/.exec(data) ?? [''];
  return { action: data.slice(prefix.length), question };
}

export class Buttons {
  constructor(
    private readonly api: TelegramApi,
    private readonly host: PlatformHost,
  ) {}

  keyboard(buttons: Button[]): InlineKeyboardMarkup {
    const keys = buttons.map(({ label, action, style, ask }) => ({
      text: label,
      callback_data: `${ask ? `?${this.store(ask)}` : '='}${action}`,
      ...(style && { style: STYLES[style] }),
    }));
    // A phone cuts off the labels of a longer row.
    const rows = Array.from({ length: Math.ceil(keys.length / BUTTONS_PER_ROW) }, (_, row) => row * BUTTONS_PER_ROW);
    return { inline_keyboard: rows.map((first) => keys.slice(first, first + BUTTONS_PER_ROW)) };
  }

  async ask({ key, place, sender, direct, action }: PressEvent, questionId: string): Promise<void> {
    if (this.read<OpenQuestion>('asked').some(({ press }) => press === key)) return;
    const question = this.read<[string, string]>('questions').find(([id]) => id === questionId)?.[1];
    const name = direct ? '' : escapeMentions(clip(sender.name, 64));
    const lines = [name, question && escapeMentions(question), telegramMessages[this.host.language()].replyHere];
    // Naming the presser makes a group's reply box open for that person alone.
    const user = { id: Number(localId(sender.id)), is_bot: false, first_name: name };
    const message = {
      ...targetOf(place),
      text: lines.filter(Boolean).join('\n'),
      entities: name ? [{ type: 'text_mention' as const, offset: 0, length: name.length, user }] : [],
      link_preview_options: { is_disabled: true },
      reply_markup: { force_reply: true as const, selective: !direct },
    };
    const sent = await this.api.call('sendMessage', message);
    const asked = this.read<OpenQuestion>('asked');
    const theirs = asked.filter(({ person }) => person === sender.id);
    const kept = asked.filter((one) => theirs.length < MAX_OPEN_PER_PERSON || one !== theirs[0]);
    const latest = { press: key, channel: place.channel, person: sender.id, action, messageId: sent.message_id };
    this.write('asked', [...kept, latest]);
  }

  /** The press that this reply completes, if it is the presser's answer to a question. */
  answer(reply: MessageEvent, repliedTo: number): PressEvent | undefined {
    const { key, place, sender, direct, external, text } = reply;
    const asked = this.read<OpenQuestion>('asked');
    const open = asked.find(
      (one) => one.messageId === repliedTo && one.channel === place.channel && one.person === sender.id,
    );
    if (!open || !text || (open.answer ?? key) !== key) return undefined;
    open.answer = key;
    this.write('asked', asked);
    return { kind: 'press', key, place, sender, direct, external, action: open.action, input: text };
  }

  private store(question: string): string {
    const id = sha256(question).slice(0, 7);
    const questions = this.read<[string, string]>('questions');
    if (!questions.some(([known]) => known === id)) this.write('questions', [...questions, [id, clip(question, 1000)]]);
    return id;
  }

  private read<Item>(key: string): Item[] {
    return JSON.parse(this.host.state.get(key) ?? '[]');
  }

  private write(key: string, items: unknown[]): void {
    this.host.state.set(key, JSON.stringify(items.slice(-MAX_STORED)));
  }
}
