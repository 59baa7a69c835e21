import type { CallbackQuery, Update, UserFromGetMe } from 'grammy/types';
import type { PlatformHost } from '../../core/chat/platform.ts';
import type { TelegramApi } from './api.ts';
import { type Buttons, readData } from './buttons.ts';
import { albumJoiner } from './files.ts';
import { readEdit, readMessage, readPress, readReaction } from './inbound.ts';
import { readJoinOrLeave } from './members.ts';
import { telegramMessages } from './messages.ts';

export const UPDATE_KINDS = ['message', 'edited_message', 'callback_query', 'message_reaction'] as const;

/** Passes an update to the host synchronously. Throws only if Telegram should deliver it again. */
export type Receive = (update: Update, me: UserFromGetMe) => void;

export function createReceiver(api: TelegramApi, buttons: Buttons, host: PlatformHost): Receive {
  const isOurs = (command: string) => host.commands().some(({ name }) => name === command);
  const joinAlbum = albumJoiner();

  function read(update: Update, me: UserFromGetMe) {
    const {
      update_id: id,
      message,
      edited_message: edited,
      callback_query: query,
      message_reaction: reaction,
    } = update;
    const onUnknown = (shapes: string[]) =>
      host.log.warn({ shapes, update: id }, 'part of a Telegram message could not be read');
    try {
      if (edited) return { event: readEdit(edited, id, { me, isOurs, onUnknown }) };
      if (message) {
        const readers = readJoinOrLeave(message, me);
        if (readers) return { event: readers };
        const [event, album] = [readMessage(message, { me, isOurs, onUnknown }), message.media_group_id];
        return { event: album && event?.kind === 'message' ? joinAlbum(event, album) : event };
      }
      if (reaction) return { event: readReaction(reaction, id) };
      if (!query?.data) return {};
      const { action, question } = readData(query.data);
      return { event: readPress(query, action), question };
    } catch (err) {
      host.log.warn({ err, update: id }, 'skipped a Telegram update that could not be read');
      return {};
    }
  }

  function stopSpinner({ id }: CallbackQuery, text?: string): void {
    api
      .call('answerCallbackQuery', { callback_query_id: id, text })
      .catch((err) => host.log.debug({ err }, 'could not answer a Telegram press'));
  }

  return (update, me) => {
    const { event, question } = read(update, me);
    const query = update.callback_query;
    if (query && question && event?.kind === 'press') {
      buttons.ask(event, question).then(
        () => stopSpinner(query),
        (err) => {
          host.log.warn({ err }, "could not ask a Telegram button's question");
          stopSpinner(query, telegramMessages[host.language()].couldNotAsk);
        },
      );
      return;
    }
    const replied = update.message?.reply_to_message;
    const answer =
      event?.kind === 'message' && replied?.from?.id === me.id && buttons.answer(event, replied.message_id);
    if (event) host.accept(answer || event);
    if (query) stopSpinner(query);
  };
}
