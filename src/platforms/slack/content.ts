// Reads the content of a Slack message, whether live, from history or from an export. It makes no API calls.
// The result is wire text, so that the caller can look up the people and channels in it before `decodeContent`.
import type { Embed, FileRef } from '../../core/chat/events.ts';
import { BlockReader, joinLines, link } from './blocks.ts';
import { encode } from './decode.ts';
import { Body, type Fields, fieldsIn, fieldsOf, type SlackFile, textOf } from './payloads.ts';

export interface Content {
  /** What the sender wrote or pasted. */
  text: string;
  files: FileRef[];
  embeds: Embed[];
  /** The types that could not be read, for the log. */
  unknown: string[];
}

const WRITTEN = new Set([undefined, 'file_share', 'thread_broadcast', 'me_message']);
/** Posted by an app or by Slack, and worth reading, but never a request to the bot. */
const BACKGROUND =
  /^(?:bot_message|huddle_thread|sh_room_\w+|(?:channel|group)_(?:topic|purpose)|reminder_add|slackbot_response|file_comment|document_mention|list_record_comment|tabbed_canvas_updated|channel_canvas_updated)$/;
/** Changes to a channel or to another message. */
const NOTICE =
  /^(?:(?:channel|group)_(?:join|leave|archive|unarchive|name|posting_permissions|convert_to_\w+)|message_(?:changed|deleted|replied)|bot_(?:add|remove|enable|disable)|(?:un)?pinned_item|tombstone|ekm_access_denied|assistant_app_thread|joiner_notification\w*)$/;
/** Slack's placeholders for an empty `text` or `fallback`. */
const PLACEHOLDER = /^(?:\[no preview available\]|This content can.t be displayed\.?)$/i;
/** Markup that differs between `text` and blocks: dates, emoji, labels, list markers, a truncated word. */
const NOT_WORDS =
  /<![^<>]*>|(?<=<[@#]\w{1,30})\|[^<>]*|:[\w+'-]+:|^\s*(?:\d+|[a-z]|[ivxl]+)\.\s|[a-z\d]{0,40}(?:…|\.{3})$/gi;

type Subtyped = Pick<Body, 'subtype'>;

/** Typed by a person, or sent by an app in the same way. */
export const isWritten = ({ subtype }: Subtyped): boolean => WRITTEN.has(subtype);
export const isBackground = ({ subtype = '' }: Subtyped): boolean => BACKGROUND.test(subtype);
/** False for joins, edits and similar notices. An unknown subtype counts as readable. */
export const isReadable = ({ subtype = '' }: Subtyped): boolean => !NOTICE.test(subtype);

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** A message's `text` usually summarises its blocks. Returns `full`, after any summary lines that add words. */
function withSummary(summary: string, full: string): string {
  if (PLACEHOLDER.test(summary) && full) return full;
  if (!full) return summary;
  const known = new Set(wordsOf(full));
  // Chinese has no spaces, so its "word" may be part of a longer one.
  const isNew = (word: string) => !known.has(word) && !(/\p{Script=Han}/u.test(word) && full.includes(word));
  return joinLines([...summary.split('\n').filter((line) => wordsOf(line.replace(NOT_WORDS, ' ')).some(isNew)), full]);
}

const isCanvas = ({ filetype, mimetype }: SlackFile) =>
  filetype === 'quip' || filetype === 'canvas' || mimetype === 'application/vnd.slack-docs';

export function refOf(file: SlackFile): FileRef {
  const id = file.id ?? '';
  const title = file.title || file.name || id;
  // A canvas is served as a web page and a list as CSV. Neither has the size that Slack gives for it.
  if (isCanvas(file)) return { id, name: `${title}.html`, url: file.url_private ?? file.url_private_download };
  if (file.list_csv_download_url) return { id, name: `${title}.csv`, url: file.list_csv_download_url };
  return {
    id,
    name: file.name ?? title,
    url: file.url_private_download ?? file.url_private,
    size: file.size,
    ...(file.subtype === 'slack_audio' && { voice: true }),
  };
}

/** A note for the model, if the file is listed but cannot be downloaded. */
function whyUnavailable({ mode, file_access: access = '' }: SlackFile): string | undefined {
  if (mode === 'tombstone' || access === 'file_not_found') return '[A file that has been deleted]';
  if (mode === 'hidden_by_limit') return "[A file that Slack hides because of the workspace's plan]";
  return /^(?:access_denied|not_visible)$/.test(access) ? '[A file that Slack does not let the bot see]' : undefined;
}

const isForward = (item: Fields) => Boolean(item.is_share || item.is_msg_unfurl || item.is_reply_unfurl);

/** Cells pasted from a spreadsheet come as an attachment that has tables and no source. */
function isPasted(item: Fields): boolean {
  const blocks = fieldsIn(item.blocks);
  const onlyTables = blocks.length > 0 && blocks.every(({ type }) => type === 'table');
  return onlyTables && Object.keys(item).every((name) => /^(?:id|blocks|fallback|color)$/.test(name));
}

class ContentReader {
  readonly blocks = new BlockReader();

  message(body: Body): Omit<Content, 'unknown'> {
    const own = this.files(body);
    const parts = [this.heading(body), withSummary(body.text ?? '', this.blocks.read(body.blocks))];
    const embeds: Embed[] = [];
    // An app writes its own attachments. On a person's message, they are previews added by Slack or an app.
    const fromApp = body.subtype === 'bot_message' || !body.user;
    for (const item of fieldsIn(body.attachments)) {
      if (isForward(item)) embeds.push(...this.forward(item));
      else {
        const { text, files } = this.attachment(item);
        if (fromApp || isPasted(item)) {
          if (!parts.includes(text)) parts.push(text);
          own.files.push(...files);
        } else embeds.push({ kind: 'preview', text, ...(files.length > 0 && { files }) });
      }
    }
    return { text: joinLines([...parts, ...own.notes]), files: own.files, embeds };
  }

  private heading(body: Body): string {
    if (body.room) {
      const { name, participant_history: people, has_ended: ended } = fieldsOf(body.room);
      const who = Array.isArray(people) ? people.map((id) => `<@${encode(textOf(id))}>`).join(', ') : '';
      const facts = [encode(textOf(name)), who && `with ${who}`, ended ? 'ended' : '', 'its audio cannot be heard'];
      return `[A huddle: ${facts.filter(Boolean).join('; ')}]`;
    }
    if (isWritten(body) || body.subtype === 'bot_message') return '';
    if (isBackground(body)) return `[Slack notice: ${body.subtype}]`;
    return this.blocks.unreadable('message type', body.subtype ?? '');
  }

  private files({ files = [] }: Body): { files: FileRef[]; notes: string[] } {
    return {
      files: files.filter((file) => !whyUnavailable(file)).map(refOf),
      notes: files.flatMap((file) => whyUnavailable(file) ?? []).map(encode),
    };
  }

  /** The parts of an attachment, and of the message that it shows if it is a forward. */
  private attachment(item: Fields, shown = ''): { text: string; files: FileRef[] } {
    const wire = (name: string) => textOf(item[name]);
    const { files, notes } = this.files(Body.parse(item));
    const source = item.title_link ?? item.from_url ?? item.original_url ?? item.app_unfurl_url;
    const body = [
      wire('pretext'),
      isForward(item) ? '' : wire('author_name') || wire('service_name'),
      wire('title') && link(source, wire('title')),
      withSummary(wire('text'), joinLines([shown, this.blocks.read(item.blocks)])),
      ...fieldsIn(item.fields).map(({ title, value }) => [title, value].map(textOf).filter(Boolean).join(': ')),
      wire('image_url') && `[Image: ${link(item.image_url, '')}]`,
      ...fieldsIn(item.actions).map(({ text, url }) => `[Button: ${link(url, textOf(text))}]`),
      ...notes,
    ];
    const fallback = PLACEHOLDER.test(wire('fallback')) ? '' : wire('fallback');
    const unknown = () =>
      joinLines([this.blocks.unreadable('attachment', Object.keys(item).join('.')), this.blocks.wordsIn(item)]);
    const text = joinLines(body) || (files.length ? '' : fallback || unknown());
    return { text: joinLines([text, wire('footer'), wire('title') ? '' : link(source, '')]), files };
  }

  /** The forwarded message, and then whatever it forwards itself. */
  private forward(item: Fields): Embed[] {
    const inner = fieldsIn(item.message_blocks).map((entry) =>
      this.message(Body.parse(entry.message ? fieldsOf(entry.message) : { blocks: [entry] })),
    );
    const nested = this.message(Body.parse({ attachments: item.attachments }));
    const shown = [...inner, nested];
    const { text, files: listed } = this.attachment(item, joinLines(shown.map((one) => one.text)));
    const files = [...new Map([...listed, ...shown.flatMap((one) => one.files)].map((ref) => [ref.id, ref])).values()];
    const id = encode(textOf(item.author_id));
    const name = encode(textOf(item.author_name) || textOf(item.author_subname));
    const author = name || (id && `<@${id}>`);
    const embed: Embed = { kind: 'forward', ...(author && { author }), text, ...(files.length > 0 && { files }) };
    return [embed, ...shown.flatMap((one) => one.embeds)];
  }
}

export function readContent(body: Body): Content {
  const reader = new ContentReader();
  return { ...reader.message(body), unknown: [...reader.blocks.unknown] };
}

/** All the wire text of a message, to find the people and channels that it names. */
export const wireTextOf = ({ text, embeds }: Content): string =>
  [text, ...embeds.flatMap((embed) => [embed.author, embed.text])].join('\n');

export function decodeContent(content: Content, decode: (wire: string) => string): Content {
  const embeds = content.embeds.map((embed) => ({
    ...embed,
    ...(embed.author && { author: decode(embed.author) }),
    text: decode(embed.text),
  }));
  return { ...content, text: decode(content.text), embeds };
}
