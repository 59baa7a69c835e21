// Converts between Telegram's chat ids and the core's addresses.

import type { Message } from 'grammy/types';
import type { ChatTarget, MovedEvent } from '../../core/chat/events.ts';
import { type Address, localId } from '../../core/util/ids.ts';

export function addressOf(id: number): Address {
  if (!Number.isSafeInteger(id)) throw new TypeError('a Telegram id is not a whole number');
  return `telegram:${id}`;
}

/** Outside a topic, `message_thread_id` names a chain of replies, and sending to it fails. */
export const placeOf = (message: Pick<Message, 'chat' | 'is_topic_message' | 'message_thread_id'>): ChatTarget => ({
  channel: addressOf(message.chat.id),
  ...(message.is_topic_message && message.message_thread_id && { thread: String(message.message_thread_id) }),
});

export const targetOf = ({ channel, thread }: ChatTarget) => ({
  chat_id: Number(localId(channel)),
  message_thread_id: thread ? Number(thread) : undefined,
});

/** Both chats announce a migration, and so does a refused send. All three share one key. */
export const moved = (from: number, to: number): MovedEvent => ({
  kind: 'moved',
  key: `telegram:moved:${from}:${to}`,
  from: addressOf(from),
  to: addressOf(to),
});
