import { diffArrays } from 'diff';
import type { Language } from '../../core/messages/language.ts';
import { UserError } from '../../core/util/errors.ts';
import { sha256 } from '../../core/util/ids.ts';
import { clip, clipMiddle, oneLine, parseJson } from '../../core/util/text.ts';
import { watchMessages } from './messages.ts';
import { type Line, linesOfHtml } from './page-text.ts';

export interface PageCursor {
  kind: 'page';
  /** A hash of the whole text, ignoring line breaks. */
  digest: string;
  /** A short hash of each line, and the text of the first ones. */
  marks: string[];
  texts: string[];
}

const MAX_LINES = 20_000;
const KEPT_CHARS = 100_000;
const MAX_DIFF_CHARS = 20_000;
const LONG_LINE = 600;
/** Beyond this many edits the whole page is shown, since diffing would block the event loop. */
const MAX_EDITS = 1000;
const CONTEXT = 2;

function plainLines(text: string): Line[] {
  // Minified JSON is one line. Its source text is split, because printing the parsed value would round long numbers.
  const breakLine = (token: string) => (token.length > 1 ? token : `${token}\n`);
  const spread = parseJson(text) === undefined ? text : text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[,{[]/g, breakLine);
  return spread.split(/[\r\n]+/).map((line) => ({ text: oneLine(line) }));
}

const splitLongLine = (line: Line): Line[] =>
  line.text.length > LONG_LINE
    ? line.text.split(/(?<=[.!?]) |(?<=[。！？])/).map((text) => ({ ...line, text }))
    : [line];

const renderLine = ({ text, link }: Line): string => (link ? `${text} (${clip(link, 300)})` : text);

function describeChange(before: PageCursor, marks: string[], lines: Line[]): string {
  const parts = diffArrays(before.marks, marks, { maxEditLength: MAX_EDITS });
  if (!parts) return `Most of the page has changed. It now says:\n${lines.map(renderLine).join('\n')}`;
  if (!parts.some(({ added, removed }) => added || removed))
    return `The page has changed after its first ${MAX_LINES} lines. It now ends:\n${lines.slice(-100).map(renderLine).join('\n')}`;
  let [old, now] = [0, 0];
  const rows = parts.flatMap(({ added, removed, count }, index) => {
    if (!added) old += count;
    if (removed) {
      const known = before.texts.slice(old - count, old).map((text) => `- ${text}`);
      return known.length < count ? [...known, `- [${count - known.length} line(s) whose text was not kept]`] : known;
    }
    now += count;
    const present = lines.slice(now - count, now);
    if (added) return present.map((line) => `+ ${renderLine(line)}`);
    const around = present.map(({ text }) => `  ${clip(text, 200)}`);
    const [after, ahead] = [index > 0 ? CONTEXT : 0, index < parts.length - 1 ? CONTEXT : 0];
    return count > after + ahead ? [...around.slice(0, after), '…', ...around.slice(count - ahead)] : around;
  });
  return `The page has changed (- removed, + added):\n${rows.join('\n')}`;
}

/** `news` is the diff, or the whole page if there is no earlier cursor. */
export function diffPage(
  { text, url, isHtml }: { text: string; url: string; isHtml: boolean },
  before: PageCursor | undefined,
  language: Language,
): { cursor: PageCursor; news?: string } {
  const whole = (isHtml ? linesOfHtml(text, url, language) : plainLines(text)).filter((line) => line.text);
  if (isHtml && !whole.length) throw new UserError(watchMessages[language].noText);
  const digest = sha256(whole.map((line) => line.text).join(' '));
  if (before?.digest === digest) return { cursor: before };
  const lines = whole.flatMap(splitLongLine);
  const compared = lines.slice(0, MAX_LINES).map((line) => line.text);
  const marks = compared.map((line) => sha256(line).slice(0, 10));
  let room = KEPT_CHARS;
  const texts = compared.filter((line) => {
    room -= line.length;
    return room >= 0;
  });
  const news = before
    ? describeChange(before, marks, lines)
    : `The page now says:\n${lines.map(renderLine).join('\n')}`;
  return { cursor: { kind: 'page', digest, marks, texts }, news: clipMiddle(news, MAX_DIFF_CHARS) };
}
