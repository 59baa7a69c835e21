// Converts a Telegram message to text and files, whether it is live, quoted or from an export.
import type { Checklist, Message, MessageOrigin, PaidMedia, Poll, PollMedia } from 'grammy/types';
import { blocksText } from './blocks.ts';
import { METADATA, SERVICE } from './fields.ts';
import { buttonText, formattedText } from './inline.ts';
import { coordinates, FILE_KINDS, isoTime, joined, nameOf, type ReadOptions, ReadState, withId } from './state.ts';

/** A message, or one of the shapes that share its fields: a reply to another chat, and a poll's media. */
export type Content = Partial<Message> & Pick<PollMedia, 'link'>;
type Readers = {
  [Field in keyof Content]?: (value: NonNullable<Content[Field]>, state: ReadState, content: Content) => string;
};

const label = (kind: string, ...details: unknown[]) => `[${joined([kind, joined(details, ', ')], ': ')}]`;

function pollText(poll: Poll, state: ReadState): string {
  const media = (found?: PollMedia) => found && contentText(found, state);
  const options = poll.options.map(({ text, text_entities, voter_count: votes = 0, media: shown }, index) => {
    const facts = joined([`votes: ${votes}`, poll.correct_option_ids?.includes(index) && 'correct'], ', ');
    return joined(['-', formattedText(text, text_entities, state), media(shown), `(${facts})`], ' ');
  });
  const kind = joined([poll.type === 'quiz' ? 'Quiz' : 'Poll', poll.is_closed && 'closed'], ', ');
  return joined([
    label(kind, formattedText(poll.question, poll.question_entities, state)),
    formattedText(poll.description ?? '', poll.description_entities, state),
    media(poll.media),
    ...options,
    formattedText(poll.explanation ?? '', poll.explanation_entities, state),
    media(poll.explanation_media),
  ]);
}

function checklistText({ title, title_entities, tasks }: Checklist, state: ReadState): string {
  const lines = tasks.map((task) => {
    const by = task.completed_by_user ?? task.completed_by_chat;
    const text = formattedText(task.text, task.text_entities, state);
    return joined([by || task.completion_date ? '- [x]' : '- [ ]', text, by && `(done by ${nameOf(by)})`], ' ');
  });
  return joined([label('Checklist', formattedText(title, title_entities, state)), ...lines]);
}

const paidText = ({ type, ...media }: PaidMedia, state: ReadState) =>
  type === 'preview' ? '[Locked until it is paid for]' : contentText(media as Content, state);

/** In the order in which they are shown. */
const READERS: Readers = {
  // A rich message may bring a shortened copy of itself as `text`.
  text: (text, state, { entities, rich_message: rich }) =>
    rich?.blocks?.length ? '' : formattedText(text, entities, state),
  caption: (caption, state, { caption_entities }) => formattedText(caption, caption_entities, state),
  rich_message: ({ blocks }, state) => blocksText(blocks, state),
  poll: pollText,
  checklist: checklistText,
  sticker: ({ emoji }) => label('Sticker', emoji),
  dice: ({ emoji, value }) => label('Dice', emoji, value),
  contact: (contact) =>
    joined([label('Contact', withId(nameOf(contact), contact.user_id), contact.phone_number), contact.vcard]),
  venue: ({ title, address, location }) => label('Place', title, address, location && coordinates(location)),
  location: (location, _, { venue }) =>
    venue ? '' : label(location.live_period ? 'Live location' : 'Location', coordinates(location)),
  story: ({ chat }) => label('A story, which bots cannot open', chat && nameOf(chat)),
  live_photo(live, state, { photo }) {
    if (!photo) state.addFile(live.photo ? 'photo' : 'video', live.photo ?? live);
    return '';
  },
  paid_media: ({ star_count, paid_media }, state) =>
    joined([label('Paid media', `${star_count} stars`), ...paid_media.map((one) => paidText(one, state))]),
  game: ({ title, description, text }) => label('Game', title, description, text),
  invoice: ({ title, description, total_amount, currency }) =>
    label('Invoice', title, description, `${total_amount} in the smallest unit of ${currency}`),
  giveaway: ({ prize_description: prize, winner_count: winners, winners_selection_date: date }) =>
    label('Giveaway', prize, `${winners} winners`, `drawn ${isoTime(date)}`),
  giveaway_winners: ({ prize_description: prize, winners }) => label('Giveaway winners', prize, ...winners.map(nameOf)),
  link: ({ url }) => url,
  link_preview_options: ({ url, is_disabled }, _, { text }) =>
    url && !is_disabled && !text?.includes(url.replace(/^https?:\/\/|\/$/g, '')) ? label('Link preview', url) : '',
  // Only link buttons: the labels of the others are of no use to the model.
  reply_markup: ({ inline_keyboard = [] }, state) =>
    joined(
      inline_keyboard
        .flat()
        .map((button) => 'url' in button && buttonText({ text: button.text, url: button.url }, state)),
      ' ',
    ),
};

function contentText(content: Content, state: ReadState): string {
  const kind = FILE_KINDS.find((one) => content[one]);
  const media = kind && content[kind];
  const parts: string[] = [];
  const isVoice = kind === 'voice' || kind === 'video_note';
  if (kind && media) parts.push(state.attempt(kind, () => void state.addFile(kind, media, isVoice)));
  for (const [field, read] of Object.entries(READERS)) {
    const value = content[field as keyof Content];
    if (value) parts.push(state.attempt(field, () => read(value as never, state, content)));
  }
  const isKnown = (field: string) => METADATA.has(field) || field in READERS || FILE_KINDS.some((one) => one === field);
  // If content was found, an unknown scalar field is probably metadata, and is ignored.
  const found = Boolean(kind) || parts.some(Boolean);
  for (const [field, value] of Object.entries(content)) {
    if (value && !isKnown(field) && (!found || typeof value === 'object')) parts.push(state.unreadable(field));
  }
  return joined(parts);
}

export function authorOf(origin: MessageOrigin): string {
  if (origin.type === 'user') return withId(nameOf(origin.sender_user ?? {}), origin.sender_user?.id);
  if (origin.type === 'hidden_user') return origin.sender_user_name ?? '';
  const chat = origin.type === 'chat' ? origin.sender_chat : origin.chat;
  return joined([origin.author_signature, nameOf(chat ?? {})], ' in ');
}

function sourceOf({ forward_origin: origin, via_bot: bot }: Content): string {
  const author = origin && authorOf(origin);
  if (author) return `[Forwarded from ${joined([author, origin.date && isoTime(origin.date)], ', written ')}]`;
  return bot ? `[Sent through the bot @${bot.username}]` : '';
}

export const isService = (content: Content): boolean => Object.keys(content).some((field) => SERVICE.has(field));

/** `ifEmpty` is reported as the unreadable type when the message has no content at all. */
export function readContent(content: Content, options: ReadOptions, ifEmpty?: string) {
  const state = new ReadState(options);
  let text = contentText(content, state).trim();
  const { files, unknown, mentionsBot, mentionsOthers } = state;
  if (ifEmpty && !text && !files.length && !mentionsBot) text = state.unreadable(ifEmpty);
  return { text: joined([sourceOf(content), text]), files, unknown, mentionsBot, mentionsOthers };
}
