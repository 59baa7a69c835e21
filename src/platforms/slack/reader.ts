// Converts Slack messages to the core's message types, looking up names on the way.
import type { ChatMessage, ChatTarget, MessageEvent, Sender } from '../../core/chat/events.ts';
import type { Identity, SlackApi } from './api.ts';
import { type Content, decodeContent, isBackground, isWritten, readContent, wireTextOf } from './content.ts';
import { decode, labelsIn, mentionedChannels, mentionedPeople, mentionsGroup, withoutMention } from './decode.ts';
import { addressOf, isDm, type SlackLookup } from './lookup.ts';
import { type SlackMessage, timeOf } from './payloads.ts';

const MAX_NAMES = 20;

export const isOurs = (post: SlackMessage, self: Identity): boolean =>
  post.user === self.user || (self.bot !== undefined && post.bot_id === self.bot);

export const placeOf = (channel: string, person: string, thread?: string): ChatTarget => ({
  channel: addressOf(isDm(channel) ? person : channel),
  ...(thread && { thread }),
});

/** Only the sender's own text counts: a mention inside a forwarded message is ignored. */
function addresseeOf(channel: string, post: SlackMessage, ownText: string, self: Identity): MessageEvent['addressee'] {
  if (isBackground(post)) return 'other';
  const mentioned = mentionedPeople(ownText);
  if (isDm(channel) || mentioned.includes(self.user)) return 'bot';
  return mentioned.length > 0 || mentionsGroup(ownText) || !isWritten(post) ? 'other' : 'nobody';
}

export class MessageReader {
  constructor(
    private readonly api: SlackApi,
    private readonly lookup: SlackLookup,
  ) {}

  /** The text of a slash command. */
  async text(wire: string): Promise<string> {
    const text = withoutMention(wire, (await this.api.identity()).user);
    return decode(text, await this.names(text));
  }

  async readMessage(channel: string, post: SlackMessage): Promise<ChatMessage> {
    return this.decodeMessage(channel, post, await this.content(post));
  }

  async event(key: string, channel: string, post: SlackMessage, flaggedExternal?: boolean): Promise<MessageEvent> {
    const [self, content] = await Promise.all([this.api.identity(), this.content(post)]);
    const [message, external] = await Promise.all([
      this.decodeMessage(channel, post, content),
      this.lookup.isExternal(channel, flaggedExternal),
    ]);
    const direct = isDm(channel);
    const inThread = post.thread_ts !== undefined && post.thread_ts !== post.ts;
    return {
      ...message,
      kind: 'message',
      key,
      place: placeOf(channel, post.user ?? '', inThread ? post.thread_ts : direct ? undefined : post.ts),
      direct,
      external,
      inThread,
      addressee: addresseeOf(channel, post, `${post.text ?? ''}\n${content.text}`, self),
    };
  }

  private async content(post: SlackMessage): Promise<Content> {
    // The `text` of our own posts is only the start of their blocks.
    const onlyBlocks = post.blocks?.length && isOurs(post, await this.api.identity());
    const content = readContent(onlyBlocks ? { ...post, text: undefined } : post);
    if (content.unknown.length) {
      this.lookup.log.warn({ shapes: content.unknown, ts: post.ts }, 'A Slack message could not be read in full');
    }
    return content;
  }

  private async decodeMessage(channel: string, post: SlackMessage, wire: Content): Promise<ChatMessage> {
    const self = await this.api.identity();
    const content = { ...wire, text: withoutMention(wire.text, self.user) };
    const [allText, labels] = [wireTextOf(content), labelsIn(post.text ?? '')];
    const [sender, people] = await Promise.all([this.author(post), this.names(allText)]);
    const unnamed = mentionedChannels(allText).filter((id) => !labels.has(id));
    // A guest could learn the names of channels that they cannot see, by writing their ids.
    const channels = await lookUpAll(sender.outsider ? [] : unnamed, (id) => this.lookup.mentionedName(id, channel));
    const names = new Map([...labels, ...channels, ...people]);
    const { text, files, embeds } = decodeContent(content, (one) => decode(one, names));
    const inThread = post.thread_ts && post.thread_ts !== post.ts ? `?thread_ts=${post.thread_ts}&cid=${channel}` : '';
    const link = `${self.url.replace(/\/$/, '')}/archives/${channel}/p${post.ts.replace('.', '')}${inThread}`;
    return {
      messageId: post.ts,
      sender,
      text,
      at: timeOf(post.ts),
      link,
      ...(isOurs(post, self) && { own: true }),
      ...(files.length > 0 && { files }),
      ...(embeds.length > 0 && { embeds }),
    };
  }

  private names(wire: string): Promise<Map<string, string>> {
    return lookUpAll(mentionedPeople(wire), async (id) => (await this.lookup.person(id)).name);
  }

  private async author(post: SlackMessage): Promise<Sender> {
    if (!post.user) {
      const id = post.bot_id ?? 'unknown';
      return { id: addressOf(id), name: post.username ?? post.bot_profile?.name ?? id, outsider: true };
    }
    const person = await this.lookup.person(post.user);
    return post.bot_id ? { ...person, outsider: true } : person;
  }
}

/** A failed look-up is left out, so that its id is shown instead. */
async function lookUpAll(ids: string[], nameOf: (id: string) => Promise<string>): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  await Promise.allSettled(ids.slice(0, MAX_NAMES).map(async (id) => names.set(id, await nameOf(id))));
  return names;
}
