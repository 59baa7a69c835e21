// Turns Slack's messages into the project's own.
import type { MessageEvent, Place, Said, Sender } from '../../base/events.ts';
import type { Identity, SlackApi } from './api.ts';
import { decode, mentionedPeople, mentionsGroup } from './decode.ts';
import { addressOf, type Directory, isDm } from './directory.ts';
import { refOf } from './files.ts';
import { type Post, timeOf } from './payloads.ts';

const WRITTEN = new Set([undefined, 'file_share', 'thread_broadcast', 'me_message']);
const MOST_NAMES = 20;

export const isWritten = (post: Post): boolean => WRITTEN.has(post.subtype);

export const isOurs = (post: Post, self: Identity): boolean =>
  post.user === self.user || (self.bot !== undefined && post.bot_id === self.bot);

export const placeOf = (channel: string, person: string, thread?: string): Place => ({
  channel: addressOf(isDm(channel) ? person : channel),
  ...(thread && { thread }),
});

/** Alerts from other apps often keep their words in attachments. */
function wireText(post: Post): string {
  const attached = post.bot_id ? (post.attachments ?? []).map((item) => item.text ?? item.fallback) : [];
  return [post.text, ...attached].filter(Boolean).join('\n');
}

export class Reader {
  constructor(
    private readonly api: SlackApi,
    private readonly directory: Directory,
  ) {}

  async text(wire: string): Promise<string> {
    const { user: bot } = await this.api.identity();
    const names = new Map<string, string>();
    const people = mentionedPeople(wire).filter((id) => id !== bot);
    // A name that cannot be had is shown as its id.
    await Promise.allSettled(
      people.slice(0, MOST_NAMES).map(async (id) => names.set(id, (await this.directory.person(id)).name)),
    );
    return decode(wire, bot, names);
  }

  async said(channel: string, post: Post): Promise<Said> {
    const [self, sender, text] = await Promise.all([this.api.identity(), this.author(post), this.text(wireText(post))]);
    const inThread = post.thread_ts && post.thread_ts !== post.ts ? `?thread_ts=${post.thread_ts}&cid=${channel}` : '';
    const link = `${self.url.replace(/\/$/, '')}/archives/${channel}/p${post.ts.replace('.', '')}${inThread}`;
    const files = post.files?.map(refOf);
    return { messageId: post.ts, sender, text, at: timeOf(post.ts), link, ...(files?.length && { files }) };
  }

  async event(key: string, channel: string, post: Post, flaggedExternal?: boolean): Promise<MessageEvent> {
    const [self, said, external, quoted] = await Promise.all([
      this.api.identity(),
      this.said(channel, post),
      this.directory.isExternal(channel, flaggedExternal),
      this.shared(post),
    ]);
    const direct = isDm(channel);
    const inThread = post.thread_ts !== undefined && post.thread_ts !== post.ts;
    const mentioned = mentionedPeople(post.text ?? '');
    const toOthers = mentioned.length > 0 || mentionsGroup(post.text ?? '');
    return {
      ...said,
      kind: 'message',
      key,
      place: placeOf(channel, post.user ?? '', inThread ? post.thread_ts : direct ? undefined : post.ts),
      direct,
      external,
      inThread,
      addressee: direct || mentioned.includes(self.user) ? 'bot' : toOthers ? 'other' : 'nobody',
      ...(quoted && { quoted }),
    };
  }

  private async author(post: Post): Promise<Sender> {
    if (!post.user) {
      const id = post.bot_id ?? 'unknown';
      return { id: addressOf(id), name: post.username ?? id, outsider: true };
    }
    const person = await this.directory.person(post.user);
    return post.bot_id ? { ...person, outsider: true } : person;
  }

  /** A message passed on with "Forward". Its author is only a claim, so it carries nobody's standing. */
  private async shared(post: Post): Promise<Said | undefined> {
    const share = post.attachments?.find((item) => item.is_share);
    if (!share?.text) return undefined;
    const ts = share.ts ?? post.ts;
    const sender = { id: addressOf('unknown'), name: share.author_name ?? share.author_id ?? '', outsider: true };
    return { messageId: ts, sender, text: await this.text(share.text), at: timeOf(ts) || timeOf(post.ts) };
  }
}
