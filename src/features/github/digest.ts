// The digest's text. Code writes the list and every link; the model adds a summary above it.
import { z } from 'zod';
import { generateObject, type ModelCaller } from '../../core/budget/generate-object.ts';
import type { Client } from '../../core/clients/client.ts';
import { localTime } from '../../core/util/clock.ts';
import { clip, escapeMarkdown, oneLine } from '../../core/util/text.ts';
import { messagesOf } from './access.ts';
import type { Activity, Section } from './activity.ts';
import type { Gathered } from './gather.ts';

/** In the order shown, with how many items of each get a line of their own. */
const LINES: Record<Section, number> = {
  review: 30,
  attention: 30,
  failed: 15,
  merged: 15,
  proposed: 15,
  closed: 15,
  reported: 15,
  released: 15,
  notified: 15,
};
const SECTIONS = Object.keys(LINES) as Section[];
/** The most links for one repository in one section. The rest are only counted. */
const MAX_LINKS = 300;
const LINKS_IN_LINE = 20;
const SUMMARY_CHARS = 800;
const TITLES_SUMMARISED = 40;

const plain = (text: string): string =>
  escapeMarkdown(text.replace(/[\u202a-\u202e\u2066-\u2069]/g, '')).replace(/&(?=#?\w+;)/g, '\\&');

const link = (text: string, url: string): string =>
  `[${plain(text)}](${url.replace(/[\s()<>\\]/g, (mark) => (/[()]/.test(mark) ? `%${mark.charCodeAt(0).toString(16)}` : encodeURI(mark)))})`;

/** Chat apps make links of bare domains and of @names, except in code. */
const withoutLinks = (text: string): string =>
  plain(text.replace(/!?\[([^[\]]*)\]\([^)]{0,2000}\)/g, '$1').replace(/<?(?:[a-z]+:\/\/|www\.)[!-~]+/gi, '')).replace(
    /(?:[a-z0-9@-]+\.)+[a-z]{2,}|@[a-z0-9-]+/gi,
    '`$&`',
  );

function groupBy(activity: Activity[], by: (one: Activity) => string): [Activity, ...Activity[]][] {
  const groups = new Map<string, [Activity, ...Activity[]]>();
  for (const one of activity) groups.get(by(one))?.push(one) ?? groups.set(by(one), [one]);
  return [...groups.values()];
}

/** One item for each issue, pull request or other subject, in the first section where it has activity. */
function itemsOf(activity: Activity[]): Activity[] {
  const ordered = SECTIONS.flatMap((section) => activity.filter((one) => one.section === section));
  return groupBy(ordered, ({ label, url, key }) => (label ? url : key)).map((same) => ({
    ...same[0],
    remark: [...new Set(same.map(({ remark }) => remark))].filter(Boolean).join(', '),
  }));
}

const lineOf = ({ title, url, repository, label, remark }: Activity): string =>
  `- ${link(clip(oneLine(title), 160) || label || repository, url)} · ${plain([`${repository} ${label}`.trim(), remark].filter(Boolean).join(' · '))}`;

/** Lists one repository's items as bare numbers with links. */
function compactList(client: Client, items: Activity[]): string[] {
  const messages = messagesOf(client);
  const links = items.slice(0, MAX_LINKS).map(({ label, title, url }) => link(label || clip(title, 30), url));
  const beyond = items[MAX_LINKS];
  if (beyond) links.push(link(messages.rest(items.length - MAX_LINKS), beyond.url.split('/').slice(0, 5).join('/')));
  const lines = [`- ${messages.more(items.length, plain(items[0]?.repository ?? ''))}`];
  for (let at = 0; at < links.length; at += LINKS_IN_LINE)
    lines.push(`  ${links.slice(at, at + LINKS_IN_LINE).join(' ')}`);
  return lines;
}

export interface DigestOptions {
  since: number;
  timezone: string;
  /** The schedule's prompt. */
  prompt?: string;
  /** The client's own people are not told about the token. */
  clientFacing: boolean;
  signal?: AbortSignal;
}

type Listing = { heading: string; items: Activity[] };

async function summarise(caller: ModelCaller, sections: Listing[], { prompt, signal }: DigestOptions) {
  const language = { en: 'English', zh: 'Chinese' }[caller.client.settings.language];
  const material = sections.map(({ heading, items }) => ({
    section: heading,
    count: items.length,
    first: items
      .slice(0, TITLES_SUMMARISED)
      .map(({ repository, label, title, remark }) => `${repository} ${label} ${clip(title, 160)} (${remark})`),
  }));
  const answer = await generateObject(caller, {
    purpose: 'digest',
    task: `Summarise this GitHub activity in at most three plain sentences, what needs a person first. The full list follows your summary, so write no list and no links. State only what the material says. Write in ${language}.${prompt ? `\nThe person who set up this digest asked:\n${prompt}` : ''}`,
    input: JSON.stringify(material),
    answer: z.object({ summary: z.string() }),
    signal,
  });
  return withoutLinks(clip(answer?.summary ?? '', SUMMARY_CHARS));
}

export const sinceText = ({ since, timezone }: DigestOptions): string =>
  `${localTime(since, timezone)} ${escapeMarkdown(timezone)}`;

/** Returns an empty string, without calling the model, if nothing is new. */
export async function writeDigest(caller: ModelCaller, gathered: Gathered, options: DigestOptions): Promise<string> {
  const { client } = caller;
  const messages = messagesOf(client);
  const all = itemsOf(gathered.activity);
  if (!all.length) return '';
  const sections = SECTIONS.map((section) => ({
    heading: messages.section[section],
    lines: LINES[section],
    items: all.filter((item) => item.section === section),
  })).filter(({ items }) => items.length);
  const lists = sections.map(({ heading, lines, items }) =>
    [
      `**${heading}** (${items.length})`,
      ...items.slice(0, lines).map(lineOf),
      ...groupBy(items.slice(lines), ({ repository }) => repository).flatMap((rest) => compactList(client, rest)),
    ].join('\n'),
  );
  return [
    messages.heading(escapeMarkdown(client.settings.name), sinceText(options)),
    (await summarise(caller, sections, options)) || messages.noSummary,
    ...lists,
    ...(gathered.notificationsRefused && !options.clientFacing ? [messages.noNotifications] : []),
  ].join('\n\n');
}
