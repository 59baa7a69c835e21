// A memory file is Markdown that people edit. Each item or paragraph is an entry, with its origin in a trailing
// comment. Whatever is not changed is written back exactly as it was read.
import { sha256 } from '../../core/util/ids.ts';
import { oneLine, parseJson, withoutComments } from '../../core/util/text.ts';

export interface Meta {
  date?: string;
  /** The person whose words it came from. */
  by?: string;
  /** Absent in an entry written by hand. */
  via?: 'command' | 'agent' | 'review' | 'approved' | 'merge';
  /** The last day on which it holds. */
  until?: string;
  /** Why it no longer holds, and since when. Such an entry is history. */
  ended?: 'superseded' | 'expired' | 'merged';
  on?: string;
  stale?: string;
  /** A person restored it, so consolidation leaves it alone. */
  keep?: string;
  evidence?: string;
  link?: string;
  /** The person's own statement that this inference contradicts. */
  disagrees?: string;
  about?: string;
  conversation?: string;
}

export interface Entry {
  id: string;
  text: string;
  meta: Meta;
  /** The heading above it. */
  section: string;
  raw: string;
}

/** An entry, or a heading, comment or blank line as written. */
export type Block = Entry | string;

export const isEntry = (block: Block): block is Entry => typeof block !== 'string';

/** Ignores letter case, spacing and punctuation, except inside numbers. */
const normalized = (text: string): string =>
  oneLine(
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(/(?<!\d)[.,。、;:!]|[.,。、;:!](?!\d)/g, ' '),
  ).replace(/(?<=\p{Script=Han}) | (?=\p{Script=Han})/gu, '');

let lastSought = { text: '', normalized: '' };
/** Caches the last text, since one text is compared with every entry in turn. */
function normalizeCached(text: string): string {
  if (text !== lastSought.text) lastSought = { text, normalized: normalized(text) };
  return lastSought.normalized;
}

export const idOf = (text: string): string => sha256(normalized(text)).slice(0, 6);
export const sameText = (text: string, sought: string): boolean => normalized(text) === normalizeCached(sought);
export const containsQuote = (text: string, part: string): boolean =>
  normalizeCached(part) !== '' && normalized(text).includes(normalizeCached(part));

const BULLET = /^(?:[-*+]\s+|[•·]\s*|\d{1,3}[.)]\s+|\d{1,3}、)/;
const HEADING = /^#{1,6}\s+(.*)$/;

const ORIGIN = /^\s*[a-z]+=/;

const commentsIn = (raw: string): string[] =>
  [...raw.matchAll(/<!--([\s\S]*?)(-->|$)/g)].flatMap(([, text = '', closed]) => (closed ? text : []));

/** The comments that people wrote, as opposed to the origin comment. */
export const userCommentsIn = (raw: string): string[] => commentsIn(raw).filter((text) => !ORIGIN.test(text));

/** An entry's first line, and each item nested under it. */
export const itemsOf = ({ raw }: Entry): string[] => raw.split(/\n(?=[^\S\n]+(?:[-*+•·]|\d{1,3}[.)])\s)/);

function metaIn(raw: string): Meta {
  // People add words at the end of the line, after the comment.
  const comment = commentsIn(raw).findLast((text) => ORIGIN.test(text)) ?? '';
  const unquoted = (value: string) => (value.startsWith('"') ? String(parseJson(value) ?? value) : value);
  return Object.fromEntries(
    [...comment.matchAll(/\b([a-z]+)=("(?:[^"\\]|\\.)*"|\S+)/g)].map(([, key, value]) => [key, unquoted(value ?? '')]),
  );
}

export function parseEntry(raw: string, section = ''): Entry {
  const text = oneLine(withoutComments(raw).replace(BULLET, '')).replaceAll('&lt;!--', '<!--');
  return { id: idOf(text), text, meta: metaIn(raw), section, raw };
}

export function newEntry(text: string, meta: Meta, section = ''): Entry {
  const quoted = (value: string) =>
    /^[\w:./?=&%+-]+$/.test(value)
      ? value
      : JSON.stringify(value).replace(/[<>]/g, (mark) => `\\u003${mark === '<' ? 'c' : 'e'}`);
  const origin = Object.entries(meta).flatMap(([key, value]) => (value ? [`${key}=${quoted(value)}`] : []));
  const line = `- ${oneLine(text).replaceAll('<!--', '&lt;!--')}`;
  return parseEntry(origin.length ? `${line} <!-- ${origin.join(' ')} -->` : line, section);
}

export const withMeta = (entry: Entry, change: Meta): Entry =>
  newEntry(entry.text, { ...entry.meta, ...change }, entry.section);

/** Collects the lines of one block, without rescanning the earlier lines for each new one. */
class Chunk {
  raw: string;
  readonly #first: string;
  #last = '';
  #inComment = false;
  #hasText = false;

  constructor(line: string) {
    this.raw = this.#first = line;
    this.#track(line);
  }

  #track(line: string): void {
    const [opens, closes] = [line.lastIndexOf('<!--'), line.lastIndexOf('-->')];
    if (opens !== closes) this.#inComment = opens > closes;
    if (line.trim()) this.#last = line.trimEnd();
  }

  #continues(line: string, commentsClose: boolean): boolean {
    const [first, last] = [this.#first, this.#last];
    // A stray opening mark in a sentence must not swallow the next entry.
    if (commentsClose && this.#inComment && (first.trimStart().startsWith('<!--') || !BULLET.test(line))) return true;
    if (!line.trim() || last.endsWith('-->') || (this.raw === first && HEADING.test(first))) return false;
    this.#hasText ||= withoutComments(this.raw) !== '';
    const indent = (text: string) => text.search(/\S/);
    return this.#hasText && (indent(line) > indent(first) || (/^[a-z]/.test(line) && !/[.!?。！？]$/.test(last)));
  }

  /** False if the line begins another block. */
  take(line: string, commentsClose: boolean): boolean {
    if (!this.#continues(line, commentsClose)) return false;
    this.raw += `\n${line}`;
    this.#track(line);
    return true;
  }
}

export function parseBlocks(text: string): Block[] {
  const lines = text ? text.replace(/\n$/, '').split('\n') : [];
  const lastClose = lines.findLastIndex((line) => line.includes('-->'));
  const chunks: Chunk[] = [];
  for (const [index, line] of lines.entries()) {
    if (!chunks.at(-1)?.take(line, index <= lastClose)) chunks.push(new Chunk(line));
  }
  let section = '';
  return chunks.map(({ raw }) => {
    const heading = HEADING.exec(raw)?.[1];
    if (heading !== undefined) section = heading.trim();
    const entry = heading === undefined ? parseEntry(raw, section) : undefined;
    return entry && /[\p{L}\p{N}\p{So}]/u.test(entry.text) ? entry : raw;
  });
}

export const headingOf = (block: Block): string | undefined =>
  isEntry(block) ? undefined : HEADING.exec(block)?.[1]?.trim();

export const renderBlocks = (blocks: Block[]): string =>
  blocks.map((block) => `${isEntry(block) ? block.raw : block}\n`).join('');

/** How many characters of a file's budget the entries take. */
export const entriesSize = (entries: Entry[]): number =>
  entries.reduce((sum, { text }) => sum + text.length + '- \n'.length, 0);
