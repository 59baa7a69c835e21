// Finds a group's members. A bot gets no list: only a count, join and leave events, and look-ups of one person.
import type { ChatMember, Message, UserFromGetMe } from 'grammy/types';
import type { ReadersEvent, Sender } from '../../core/chat/events.ts';
import { type Members, type ReaderHints, SendError } from '../../core/chat/platform.ts';
import { type Address, localId, platformOf } from '../../core/util/ids.ts';
import type { TelegramApi } from './api.ts';
import { person } from './inbound.ts';
import { addressOf } from './targets.ts';

export function readJoinOrLeave(message: Message, me: UserFromGetMe): ReadersEvent | undefined {
  const { chat, new_chat_members: joined, left_chat_member: left } = message;
  if (!joined && !left) return undefined;
  const present = joined?.filter(({ id }) => id !== me.id).map(person);
  return { kind: 'readers', channel: addressOf(chat.id), present, left: left && [addressOf(left.id)] };
}

const isAbsent = (member: ChatMember): boolean =>
  member.status === 'left' || member.status === 'kicked' || (member.status === 'restricted' && !member.is_member);

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof SendError) || error.failure !== 'refused') throw error;
}

export async function groupMembers(
  api: TelegramApi,
  group: Address,
  { known, listed, recheck }: ReaderHints,
): Promise<Members | undefined> {
  const chat_id = Number(localId(group));
  const count = await api.call('getChatMemberCount', { chat_id }).catch(unlessRefused);
  if (count === undefined) return undefined;
  const others = count - 1;
  if (others === known.length && !recheck) return { present: known, unnamed: 0, external: false };

  const ask = (id: Address) =>
    api.call('getChatMember', { chat_id, user_id: Number(localId(id)) }).catch(unlessRefused);
  const present: Sender[] = [];
  for (const sender of known) {
    const member = await ask(sender.id);
    // A known member is kept until Telegram confirms that they have left.
    if (!member || !isAbsent(member)) present.push(sender);
  }
  for (const id of listed()) {
    if (present.length >= others) break;
    if (platformOf(id) !== 'telegram' || known.some((sender) => sender.id === id)) continue;
    const member = await ask(id);
    if (member && !isAbsent(member)) present.push(person(member.user));
  }
  return { present, unnamed: Math.max(0, others - present.length), external: false };
}
