// Where a paragraph's emphasis, code and links begin and end. marked gives no positions, and is not linear.
import { lastPassing } from './search.ts';

interface Range {
  start: number;
  end: number;
}

interface Span extends Range {
  open: string;
  close: string;
  parent?: Span;
}

const MAX_DEPTH = 8;
const PIECE = new RegExp(
  [
    /\\[!-/:-@[-`{-~]|&#?\w{1,32};/,
    /(?<!`)(?<ticks>`{1,8})(?!`)[\s\S]{1,20000}?(?<!`)\k<ticks>(?!`)/,
    /!?\[(?:\\.|[^[\]\\]|\[[^[\]]*\])*(?<target>\](?:\((?:[^()\n]|\([^()\n]*\))*\)|\[[^[\]\n]*\]))/,
    // A shortcut reference, or a link that is still being written.
    /!?\[[^[\]\n]*(?:\]\([^\s()]*$|\]|$)/,
    /<?https?:\/\/[!-);=?-}]+>?/,
    /(?<run>\*+|_+|~~)/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'g',
);

export class Spans {
  private readonly spans: Span[] = [];
  private readonly unbreakable: Range[] = [];

  constructor(text: string) {
    const openers: { mark: string; at: number }[] = [];
    for (const match of text.matchAll(PIECE)) {
      const [start, end] = [match.index, match.index + match[0].length];
      const { ticks, target, run } = match.groups ?? {};
      // A marker stays with the character on each side of it.
      this.unbreakable.push(run ? { start: start - 1, end: end + 1 } : { start, end });
      if (ticks) this.spans.push({ start, end, open: ticks, close: ticks });
      else if (target) this.spans.push({ start, end, open: '[', close: target });
      else if (run && run.length <= 3) this.pair(text, run, start, openers);
    }
    this.spans.sort((a, b) => a.start - b.start);
    this.spans.forEach((span, index) => {
      span.parent = enclosing(this.spans[index - 1], span.start);
    });
  }

  /** The markers that a cut at this position must close before it and open after it. */
  around(at: number): { open: string; close: string } {
    const markers = { open: '', close: '' };
    for (let span = enclosing(lastBefore(this.spans, at), at); span; span = span.parent) {
      if (at < span.start + span.open.length || at > span.end - span.close.length) continue;
      markers.open = span.open + markers.open;
      markers.close += span.close;
    }
    return markers;
  }

  /** Whether a cut here would fall inside a link, inline code, an escape or a marker. */
  breaks(at: number): boolean {
    return at < (lastBefore(this.unbreakable, at)?.end ?? 0);
  }

  private pair(text: string, run: string, start: number, openers: { mark: string; at: number }[]): void {
    const end = start + run.length;
    const [before, after] = [text[start - 1] ?? ' ', text[end] ?? ' '];
    const joins = (character: string) => run[0] === '_' && /[\p{L}\p{N}]/u.test(character);
    let at = start;
    while (/\S/.test(before) && !joins(after) && at < end) {
      const rest = text.slice(at, end);
      const index = openers.findLastIndex(({ mark }) => mark === rest || (mark[0] === run[0] && run.length === 3));
      const found = index < 0 ? openers.findLastIndex(({ mark }) => mark.length === 3 && mark[0] === run[0]) : index;
      const opener = openers[found];
      if (!opener) break;
      const mark = rest.slice(0, opener.mark.length);
      const left = opener.mark.slice(mark.length);
      openers.length = found;
      if (left) openers.push({ mark: left, at: opener.at });
      at += mark.length;
      this.spans.push({ start: opener.at + left.length, end: at, open: mark, close: mark });
    }
    if (at > start || /\s/.test(after) || joins(before)) return;
    if (openers.push({ mark: run, at }) > MAX_DEPTH) openers.shift();
  }
}

function lastBefore<Item extends Range>(items: Item[], at: number): Item | undefined {
  return items[lastPassing(0, items.length - 1, (index) => (items[index]?.start ?? at) < at)];
}

function enclosing(innermost: Span | undefined, at: number): Span | undefined {
  let span = innermost;
  while (span && span.end <= at) span = span.parent;
  return span;
}
