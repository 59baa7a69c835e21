// Looks at a feed or a page, and starts a run only if there is news.
import { isUtf8 } from 'node:buffer';
import type { Client } from '../../core/clients/client.ts';
import { UserError } from '../../core/util/errors.ts';
import { sha256 } from '../../core/util/ids.ts';
import { redact } from '../../core/util/secrets.ts';
import { type Firing, updateFiring } from '../schedules/firings.ts';
import { endFiring } from '../schedules/results.ts';
import { startRun } from '../schedules/run.ts';
import { getSchedule } from '../schedules/schedules.ts';
import { contentOf } from '../web/content.ts';
import { guardedFetch } from '../web/guard.ts';
import type { FeedCursor } from './feed.ts';
import { watchMessages } from './messages.ts';
import { lookAtPage, type PageCursor } from './page.ts';

/** It names its address, because a run may end after the schedule has been pointed elsewhere. */
type Cursor = (FeedCursor | PageCursor) & { url: string };

const MAX_BYTES = 5 * 2 ** 20;
const CHARSET = /charset\s*=\s*["']?([\w-]+)/i;

async function download({ settings, clock }: Client, address: string, signal: AbortSignal) {
  const fetched = await guardedFetch(address, { settings, clock, signal, maxBytes: MAX_BYTES });
  const type = fetched.headers['content-type'] ?? '';
  const start = fetched.bytes.toString('latin1', 0, 8192);
  const inside = /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)/.exec(start)?.[1];
  const meta = start.match(/<meta\b[^>]*>/gi)?.map((tag) => CHARSET.exec(tag)?.[1]) ?? [];
  const labels = [CHARSET.exec(type)?.[1], inside, ...meta];
  // Servers and templates give these two labels to anything, so any other is believed first.
  const declared = labels.find((label) => label && !/^(utf-?8|iso-8859-1)$/i.test(label));
  const charset =
    declared && (!isUtf8(fetched.bytes) || /^(iso-2022|utf-16[bl]e)/i.test(declared)) ? declared : 'utf-8';
  // As plain text it is only decoded. An article's Markdown would leave some changes out and count markup as others.
  const headers = { 'content-type': `text/plain; charset=${charset}` };
  const content = await contentOf({ ...fetched, headers }, clock, signal);
  const text = typeof content === 'string' ? content : `An image with the checksum ${sha256(fetched.bytes)}`;
  const root = /<([a-z][\w:.-]*)/i.exec(text.slice(0, 20_000).replace(/<!--[\s\S]*?-->/g, ''))?.[1] ?? '';
  const isJson = /^\s*(\{|\[\s*[{"])/.test(text);
  const isFeed = isJson
    ? /"version"\s*:\s*"https?:\\?\/\\?\/jsonfeed\.org/.test(text)
    : /^(\w+:)?(rss|feed|rdf)$/i.test(root);
  const isHtml = !isJson && root !== '' && (/html/i.test(type) || /^(html|head|body)$/i.test(root));
  return { text, url: fetched.url, isFeed, isHtml };
}

export async function startWatch(
  client: Client,
  url: string,
  firing: Firing,
  closing: AbortSignal,
): Promise<() => void> {
  const { language } = client.settings;
  const dry = firing.trigger === 'dry';
  const found = await download(client, url, closing);
  const stored = getSchedule(client, firing.schedule)?.cursor as Cursor | null | undefined;
  const last = !dry && stored?.url === url ? stored : undefined;
  // A maintenance page in its place must not make the watch forget the feed.
  if (last?.kind === 'feed' && !found.isFeed) throw new UserError(watchMessages[language].noLongerFeed);
  const { cursor, news } = found.isFeed
    ? (await import('./feed.ts')).lookAtFeed(found, last?.kind === 'feed' ? last : undefined, language)
    : lookAtPage(found, last?.kind === 'page' ? last : undefined, language);
  return () => {
    if (news && !dry) updateFiring(client, firing, { cursor: { ...cursor, url } });
    if (news && (last || dry)) startRun(client, firing, { text: redact(`${url}\n${news}`), source: new URL(url).host });
    else endFiring(client, firing.id, { kind: 'result', text: '', sources: [] });
  };
}
