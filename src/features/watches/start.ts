// Fetches a watched feed or page, and starts a run only if it has changed.
import type { Client } from '../../core/clients/client.ts';
import { UserError } from '../../core/util/errors.ts';
import { sha256 } from '../../core/util/ids.ts';
import { redact } from '../../core/util/secrets.ts';
import { endFiring, type Firing, getSchedule, startRun, updateFiring } from '../schedules/index.ts';
import { contentOf, guardedFetch } from '../web/index.ts';
import type { FeedCursor } from './feed.ts';
import { watchMessages } from './messages.ts';
import { diffPage, type PageCursor } from './page.ts';

/** Includes the URL, because a run may end after the schedule's URL was changed. */
type Cursor = (FeedCursor | PageCursor) & { url: string };

const MAX_BYTES = 5 * 2 ** 20;

async function download({ settings, clock }: Client, address: string, signal: AbortSignal) {
  const fetched = await guardedFetch(address, { settings, clock, signal, maxBytes: MAX_BYTES });
  const type = fetched.headers['content-type'] ?? '';
  // Raw, because article extraction would drop some changes and report markup changes.
  const content = await contentOf(fetched, clock, signal, { raw: true });
  const text = typeof content === 'string' ? content : `An image with the checksum ${sha256(fetched.bytes)}`;
  const root = /<([a-z][\w:.-]*)/i.exec(text.slice(0, 20_000).replace(/<!--[\s\S]*?-->/g, ''))?.[1] ?? '';
  const isJson = /^\s*(\{|\[\s*[{"])/.test(text);
  const isFeed = isJson
    ? /"version"\s*:\s*"https?:\\?\/\\?\/jsonfeed\.org/.test(text)
    : /^(\w+:)?(rss|feed|rdf)$/i.test(root);
  const isHtml = !isJson && root !== '' && (/html/i.test(type) || /^(html|head|body)$/i.test(root));
  return { text, url: fetched.url, isFeed, isHtml };
}

export async function startWatch(client: Client, url: string, firing: Firing, signal: AbortSignal) {
  const { language } = client.settings;
  const dry = firing.trigger === 'dry';
  const found = await download(client, url, signal);
  const stored = getSchedule(client, firing.schedule)?.cursor as Cursor | null | undefined;
  const last = !dry && stored?.url === url ? stored : undefined;
  // A temporary maintenance page must not reset the feed's cursor.
  if (last?.kind === 'feed' && !found.isFeed) throw new UserError(watchMessages[language].noLongerFeed);
  const { cursor, news } = found.isFeed
    ? (await import('./feed.ts')).diffFeed(found, last?.kind === 'feed' ? last : undefined, language)
    : diffPage(found, last?.kind === 'page' ? last : undefined, language);
  return () => {
    if (news && !dry) updateFiring(client, firing, { cursor: { ...cursor, url } });
    if (news && (last || dry)) startRun(client, firing, { text: redact(`${url}\n${news}`), source: new URL(url).host });
    else endFiring(client, firing.id, { kind: 'result', text: '', sources: [] });
  };
}
