import { parseFeed } from 'feedsmith';
import type { Language } from '../../core/messages/language.ts';
import { UserError } from '../../core/util/errors.ts';
import { sha256 } from '../../core/util/ids.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { watchMessages } from './messages.ts';
import { linesOfHtml, resolveLink } from './page-text.ts';

export interface FeedCursor {
  kind: 'feed';
  /** Short hashes of entry ids: first those in the feed, then those that have left it and may come back. */
  seen: string[];
}

type Entry = Partial<Record<'id' | 'title' | 'link' | 'date' | 'html' | 'text', string>>;

const MAX_SEEN = 10_000;
const MAX_ENTRIES_PER_RUN = 50;
/** Shared among the entries of one run. */
const SUMMARY_CHARS = 12_000;

function entriesOf(text: string): Entry[] {
  const { format, feed } = parseFeed(text);
  if (format === 'atom')
    return (feed.entries ?? []).map(({ id, title, links, published, updated, summary, content }) => ({
      id,
      title: title?.value,
      link: links?.find(({ rel = 'alternate' }) => rel === 'alternate')?.href,
      date: published ?? updated,
      [/html/.test((summary ?? content)?.type ?? '') ? 'html' : 'text']: (summary ?? content)?.value,
    }));
  if (format === 'json')
    return (feed.items ?? []).map(({ id, title, url, date_published, summary, content_text, content_html }) => ({
      id,
      title,
      link: url,
      date: date_published,
      text: summary ?? content_text,
      html: content_html,
    }));
  if (format === 'rdf')
    return (feed.items ?? []).map(({ rdf, title, link, description }) => ({
      id: rdf?.about,
      title,
      link,
      html: description,
    }));
  return (feed.items ?? []).map(({ guid, title, link, pubDate, description, content }) => ({
    id: guid?.value,
    title,
    link: link ?? (/^https?:/.test(guid?.value ?? '') ? guid?.value : undefined),
    date: pubDate,
    html: description ?? content?.encoded,
  }));
}

/** Without an id, the title is hashed too, since entries may share one link, as on a status page. */
const hashOf = ({ id, link, title, text, html }: Entry): string =>
  sha256(id ?? JSON.stringify([link, title ?? text ?? html])).slice(0, 16);

/** `news` lists the new entries, or the current ones if there is no earlier cursor. */
export function diffFeed(
  { text, url }: { text: string; url: string },
  before: FeedCursor | undefined,
  language: Language,
): { cursor: FeedCursor; news?: string } {
  const messages = watchMessages[language];
  let entries: Map<string, Entry>;
  try {
    entries = new Map(entriesOf(text.trim()).map((entry) => [hashOf(entry), entry]));
  } catch {
    throw new UserError(messages.badFeed);
  }
  if (entries.size > MAX_SEEN) throw new UserError(messages.longFeed(MAX_SEEN));
  const known = new Set(before?.seen);
  const fresh = [...entries].filter(([mark]) => !known.has(mark));
  const waiting = new Set(before ? fresh.slice(MAX_ENTRIES_PER_RUN).map(([mark]) => mark) : []);
  const seen = [...new Set([...entries.keys(), ...known])].filter((mark) => !waiting.has(mark)).slice(0, MAX_SEEN);
  const batch = fresh.slice(0, MAX_ENTRIES_PER_RUN);
  const summaryChars = Math.floor(SUMMARY_CHARS / Math.max(batch.length, 4));
  const rendered = batch.map(([, { title = '', link, date = '', text, html = '' }]) => {
    const lines = text === undefined ? linesOfHtml(html, url, language).map((line) => line.text) : [text];
    const heading = [clip(oneLine(title), 200), clip(resolveLink(link, url) ?? '', 500), clip(date, 40)];
    return [...heading, clip(oneLine(lines.join(' ')), summaryChars)].filter(Boolean).join('\n');
  });
  const heading = `${before ? 'New entries in the feed' : 'Entries now in the feed'}: ${rendered.length}.`;
  const more = waiting.size ? [`${waiting.size} more will come with the next look.`] : [];
  const news = before && !rendered.length ? undefined : [heading, ...rendered, ...more].join('\n\n');
  return { cursor: { kind: 'feed', seen }, news };
}
