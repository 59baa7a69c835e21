// Telegram's messages and presses as the gateway's events.
import type {
  CallbackQuery,
  Message,
  MessageEntity,
  MessageReactionUpdated,
  ReactionType,
  User,
  UserFromGetMe,
} from 'grammy/types';
import type {
  CommandEvent,
  MessageEvent,
  MovedEvent,
  PressEvent,
  ReactionEvent,
  Said,
  Sender,
  Vote,
} from '../../base/events.ts';
import { firstWord } from '../../base/text.ts';
import { filesOf } from './files.ts';
import { addressOf, moved, placeOf } from './places.ts';

const COMMAND = /^\/(\w{1,32})(?:@(\w+))?(?:\s+|$)/;

const textOf = (message: Message) => message.text ?? message.caption ?? '';
const entitiesOf = (message: Message) => message.entities ?? message.caption_entities ?? [];
const isForwarded = (message: Message) => Boolean(message.forward_origin || message.is_automatic_forward);

const person = (user: User): Sender => ({
  id: addressOf(user.id),
  name: [user.first_name, user.last_name].filter(Boolean).join(' ') || String(user.id),
  outsider: Boolean(user.is_bot),
});

/** With `sender_chat`, `from` is a placeholder that every anonymous sender shares. */
function senderOf({ sender_chat: alias, from, chat, author_signature }: Message): Sender | undefined {
  if (!alias) return from && person(from);
  // Only the group's own administrators can write as the group.
  const name = author_signature ?? alias.title ?? String(alias.id);
  return { id: addressOf(alias.id), name, outsider: alias.id !== chat.id };
}

/** Messages that carry no text of their own. */
function described({ sticker, venue, location, contact, poll }: Message): string {
  const details =
    (sticker && ['sticker', sticker.emoji]) ||
    (venue && ['place', venue.title, venue.address]) ||
    (location && ['location', location.latitude, location.longitude]) ||
    (contact && ['contact', contact.first_name, contact.last_name, contact.phone_number]) ||
    (poll && ['poll', poll.question, ...poll.options.map(({ text }) => text)]);
  if (!details) return '';
  const [kind, ...values] = details.filter((value) => value !== undefined);
  return `[${kind}: ${values.join(', ')}]`;
}

/** Found in the text, since Telegram marks no mention that touches a Chinese character. */
function mentionsOf(message: Message, me: UserFromGetMe): { offset: number; length: number }[] {
  const entities = entitiesOf(message);
  const isLiteral = ({ type }: MessageEntity) => ['code', 'pre', 'url', 'email', 'text_link'].includes(type);
  const named = Array.from(textOf(message).matchAll(/(?<![\w/])@(\w+)/g))
    .filter(([, name]) => name?.toLowerCase() === me.username.toLowerCase())
    .map((match) => ({ offset: match.index, length: match[0].length }))
    .filter(({ offset }) => !entities.some((e) => isLiteral(e) && e.offset <= offset && offset < e.offset + e.length));
  return [...named, ...entities.filter((entity) => entity.type === 'text_mention' && entity.user.id === me.id)];
}

/** From `start` on, with hidden links written out and the bot's name taken out. */
function readable(message: Message, me: UserFromGetMe, start = 0): string {
  const source = textOf(message);
  const links = entitiesOf(message).flatMap((entity) => {
    const end = entity.offset + entity.length;
    if (entity.type !== 'text_link' || source.slice(entity.offset, end) === entity.url) return [];
    return { offset: end, length: 0, insert: ` (${entity.url})` };
  });
  const mentions = mentionsOf(message, me).map(({ offset, length }) => {
    const spaced = source[offset + length] === ' ' && !source[offset - 1]?.trim();
    return { offset, length: length + Number(spaced), insert: '' };
  });
  let text = '';
  let at = start;
  for (const { offset, length, insert } of [...links, ...mentions].sort((a, b) => a.offset - b.offset)) {
    if (offset < at) continue;
    text += source.slice(at, offset) + insert;
    at = offset + length;
  }
  return (text + source.slice(at)).trim() || described(message);
}

function saidIn(message: Message, me: UserFromGetMe): Said | undefined {
  const sender = senderOf(message);
  const { chat, message_id: id, date } = message;
  if (!Number.isSafeInteger(id) || !Number.isFinite(date)) throw new TypeError('a message has no id or no date');
  if (!sender) return undefined;
  const path = [chat.username ?? `c/${String(chat.id).replace(/^-100|^-/, '')}`, placeOf(message).thread, id];
  const files = filesOf(message);
  return {
    messageId: String(id),
    sender,
    text: readable(message, me),
    at: date * 1000,
    ...(files.length > 0 && { files }),
    ...(chat.type === 'supergroup' && { link: `https://t.me/${path.filter(Boolean).join('/')}` }),
  };
}

export function readMessage(
  message: Message,
  me: UserFromGetMe,
  isOurs: (command: string) => boolean,
): MessageEvent | CommandEvent | MovedEvent | undefined {
  const { chat, migrate_to_chat_id: to, migrate_from_chat_id: from } = message;
  if (to || from) return moved(from ?? chat.id, to ?? chat.id);
  const said = saidIn(message, me);
  if (!said || !(textOf(message) || said.text || said.files)) return undefined;
  const direct = chat.type === 'private';
  const forwarded = isForwarded(message);
  // A DM's message ids start afresh with another bot.
  const key = `telegram:${me.id}:${chat.id}:${said.messageId}`;
  const arrival = { key, place: placeOf(message), sender: said.sender, direct, external: false };

  const marked = entitiesOf(message).some(({ type, offset }) => type === 'bot_command' && offset === 0);
  const [command, written = '', bot] = (marked && !forwarded && COMMAND.exec(textOf(message))) || [];
  const name = written.toLowerCase();
  if (bot && bot.toLowerCase() !== me.username.toLowerCase()) return undefined;
  const args = command ? readable(message, me, command.length) : '';
  // It works from files, its own or those that it replies to, and only a message carries them.
  const setsUp = name === 'client' && firstWord(args)[0] === 'setup';
  // In a group, a bare command that this bot does not have is meant for another.
  if (command && !setsUp && (bot || direct || name === 'start' || isOurs(name))) {
    return { kind: 'command', ...arrival, name, args };
  }

  const replied = message.reply_to_message?.forum_topic_created ? undefined : message.reply_to_message;
  const toMe = replied?.from?.id === me.id;
  const quoted = replied && !toMe ? saidIn(replied, me) : undefined;
  const mentionsMe = !forwarded && mentionsOf(message, me).length > 0;
  const mentionsOthers = entitiesOf(message).some(({ type }) => type === 'mention' || type === 'text_mention');
  return {
    kind: 'message',
    ...arrival,
    ...said,
    addressee: direct || toMe || mentionsMe ? 'bot' : replied || (mentionsOthers && !forwarded) ? 'other' : 'nobody',
    inThread: false,
    ...(replied && quoted && { quoted: asQuote(quoted, replied, message.quote?.text) }),
    ...(forwarded && { forwarded }),
    ...(setsUp && { text: `/client ${args}`, addressee: 'bot' }),
  };
}

/** A forwarded message's words are not its sender's, whoever that is. */
const asQuote = (said: Said, message: Message, excerpt?: string): Said => ({
  ...said,
  text: excerpt ?? said.text,
  sender: { ...said.sender, outsider: said.sender.outsider || isForwarded(message) },
});

export function readPress({ id, from, message }: CallbackQuery, action: string): PressEvent | undefined {
  if (!message) return undefined;
  return {
    kind: 'press',
    key: `telegram:press:${id}`,
    place: placeOf(message),
    sender: person(from),
    direct: message.chat.type === 'private',
    external: false,
    action,
  };
}

/** Someone with Premium can give both thumbs at once, which says nothing. */
function voteIn(reactions: ReactionType[]): Vote | null {
  const has = (thumb: string) => reactions.some((one) => one.type === 'emoji' && one.emoji === thumb);
  return has('👍') === has('👎') ? null : has('👍') ? 'up' : 'down';
}

/** One that is given in a chat's name has no person to count once. */
export function readReaction(reaction: MessageReactionUpdated, update: number): ReactionEvent | undefined {
  const { chat, user, message_id, date, old_reaction, new_reaction } = reaction;
  const vote = voteIn(new_reaction);
  if (!user || vote === voteIn(old_reaction)) return undefined;
  return {
    kind: 'reaction',
    key: `telegram:reaction:${chat.id}:${date}:${update}`,
    place: { channel: addressOf(chat.id) },
    sender: person(user),
    direct: chat.type === 'private',
    external: false,
    messageId: String(message_id),
    mark: 'thumb',
    vote,
    at: date * 1000,
  };
}
