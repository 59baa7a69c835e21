// Tracks the block quotes and list items that contain each line.

interface Container {
  /** What opens it: `> `, `- ` or `3. `. */
  marker: string;
  /** How far its content is indented in the source; 0 for a quote. */
  width: number;
  number?: { written: number; shown: number };
}

export interface Nested {
  /** The line's own markers and indentation. */
  prefix: string;
  body: string;
  /** The prefix that reopens every container, for the first line of a part. */
  reopen: string;
  /** The prefix that continues every container on a following line. */
  indent: string;
  /** The line opens a container or leaves one, which ends the block before it. */
  moved: boolean;
}

const MAX_DEPTH = 10;
const QUOTE = /^ {0,3}> ?/;
/** `>50%` means "more than", and opens no quote. */
export const COMPARISON = /^( {0,3})>(?=[=$€£¥\d])/;
const ITEM = /^( {0,3})(?:[-+*]|(\d{1,9})[.)])(?: {1,4}(?! )|[ \t]|$)/;
export const RULE = /^ {0,3}([-*_])(?:[ \t]*\1){2,}[ \t]*$/;

/** A list written `1. 1. 1.` counts up. Any other keeps the numbers that its writer chose. */
export const shownNumber = (written: number, previous?: { written: number; shown: number }): number =>
  previous?.written === written ? previous.shown + 1 : written;

const continuation = ({ marker, width }: Container) => (width ? ' '.repeat(marker.length) : marker);

function inside(container: Container, text: string): string | undefined {
  if (!container.width) return QUOTE.test(text) ? text.replace(QUOTE, '') : undefined;
  if (!text.trim()) return text.slice(container.width);
  let at = 0;
  for (let column = 0; column < container.width; at++) {
    if (text[at] !== ' ' && text[at] !== '\t') return undefined;
    column += text[at] === '\t' ? 4 : 1;
  }
  return text.slice(at);
}

export class Containers {
  private open: Container[] = [];

  /** In a fence, what looks like a marker is code. */
  read(line: string, fenced: boolean): Nested {
    const before = this.open;
    const open: Container[] = [];
    let body = line;
    for (const container of before) {
      const rest = inside(container, body);
      if (rest === undefined) break;
      open.push(container);
      body = rest;
    }
    const kept = open.length;
    while (!(fenced && kept === before.length) && open.length < MAX_DEPTH && !RULE.test(body)) {
      const match = QUOTE.exec(body) ?? ITEM.exec(body);
      if (!match || COMPARISON.test(body)) break;
      open.push(opened(match, open.length === kept ? before[kept] : undefined));
      body = body.slice(match[0].length);
    }
    this.open = open;
    const renumbered = open.some(({ number }) => number && number.shown !== number.written);
    return {
      prefix: renumbered
        ? open.map((container, depth) => (depth < kept ? continuation(container) : container.marker)).join('')
        : line.slice(0, line.length - body.length),
      body,
      reopen: open.map(({ marker }) => marker).join(''),
      indent: open.map(continuation).join(''),
      moved: kept < before.length || kept < open.length,
    };
  }
}

function opened([text, margin, digits]: RegExpExecArray, sibling?: Container): Container {
  if (margin === undefined) return { marker: '> ', width: 0 };
  const marker = text.endsWith(' ') ? text : `${text.trimEnd()} `;
  if (!digits) return { marker, width: marker.length };
  const number = { written: Number(digits), shown: shownNumber(Number(digits), sibling?.number) };
  return {
    marker: number.shown === number.written ? marker : marker.replace(digits, String(number.shown)),
    width: marker.length,
    number,
  };
}
