import { createYielder } from '../../core/util/yield.ts';
import { asWritten } from './as-written.ts';
import { type Line, readLines } from './lines.ts';
import { gallop } from './search.ts';

interface Position {
  line: number;
  /** An offset into that line's body. */
  at: number;
}

const SHORT = 2000;
const LABEL = /\[([^[\]]{1,200})\](?!\()/g;
const STARTS_BLOCK = /^\s*(?:[-+*](?:\s|$)|#{1,6}\s|\d{1,9}[.)](?:\s|$)|>|```|~~~)/;
const JOINS_PREVIOUS = /^(?:[\p{M}\p{Emoji_Modifier}]|\u200d)/u;

/**
 * Cuts Markdown into parts that each fit and each render alone. Only a line too long for a part is cut inside.
 * Appended text leaves every part but the last as it was, unless it changes what earlier text means: it closes
 * emphasis that is open across a cut, defines a reference, or makes the unfinished line render shorter.
 */
export async function splitMarkdown(markdown: string, fitsNow: (part: string) => boolean): Promise<string[]> {
  if (!markdown.trim()) return [];
  if (markdown.length <= SHORT && fitsNow(markdown)) return [markdown];
  // A long text is measured hundreds of times, so other work runs in between.
  const yieldIfDue = createYielder();
  const fits = (part: string) => yieldIfDue().then(() => fitsNow(part));
  const canRepeat = (text: string) => fitsNow(`${text}\n| some content |`);
  // Before cutting, or a cut between two multiplication signs would close and reopen them as emphasis.
  const source = asWritten(markdown, { readsChineseBold: true });
  await yieldIfDue();
  const { lines, definitionsFor } = liftDefinitions(readLines(source, canRepeat), canRepeat);

  const build = (from: Position, to: Position) => {
    const text = assemble(lines, from, to);
    return text + definitionsFor(text);
  };
  const endOf = (line: number) => ({ line, at: lines[line]?.body.length ?? 0 });
  const parts: string[] = [];
  let from = { line: 0, at: 0 };
  let longest = SHORT;

  for (let line = lines[0]; line; line = lines[from.line]) {
    const { body } = line;
    const upTo = (at: number) => build(from, { line: from.line, at });
    // Measuring the whole rest of a very long line for every part would be quadratic.
    const mayFit = body.length - from.at <= 2 * longest;
    let limit =
      mayFit && (await fits(upTo(body.length))) ? body.length : await longestFit(body, from.at, (at) => fits(upTo(at)));
    if (limit === body.length) {
      const last = await gallop(from.line + 1, lines.length - 1, (index) => fits(build(from, endOf(index))));
      parts.push(build(from, endOf(last)));
      from = { line: last + 1, at: 0 };
      continue;
    }
    longest = limit - from.at;
    let cut = bestCut(line, from.at, limit);
    if (cut < limit && !(await fits(upTo(cut)))) cut = limit;
    let part = upTo(cut);
    if (limit === from.at) {
      // Not even one character fits with its markup, so drop the markup.
      limit = await longestFit(body, from.at, (at) => fits(body.slice(from.at, at)));
      cut = limit > from.at ? limit : wholeCharacter(body, from.at + 1);
      part = body.slice(from.at, cut);
    }
    if (body.slice(from.at, cut).trim()) parts.push(part);
    while (line.kind !== 'code' && /\s/.test(body[cut] ?? '')) cut++;
    const finished = /\s*$/y;
    finished.lastIndex = cut;
    from = finished.test(body) ? { line: from.line + 1, at: 0 } : { line: from.line, at: cut };
  }
  return parts;
}

const wholeCharacter = (text: string, at: number) => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);

const longestFit = async (body: string, start: number, fitsUpTo: (at: number) => Promise<boolean>) =>
  wholeCharacter(body, await gallop(start + 1, body.length, (at) => fitsUpTo(wholeCharacter(body, at))));

function assemble(lines: Line[], from: Position, to: Position): string {
  let text = '';
  for (let index = from.line; index <= to.line; index++) {
    const line = lines[index];
    if (!line) break;
    const markers = (at: number) => line.inline?.spans().around(line.inline.offset + at) ?? { open: '', close: '' };
    let body = line.body.slice(index === from.line ? from.at : 0, index === to.line ? to.at : undefined);
    if (index === to.line) {
      const { close } = markers(to.at);
      // A backslash that broke the line would escape the closing marker.
      const trimmed = close ? body.trimEnd().replace(/(?<!\\)\\$/, '') : body.trimEnd();
      body = (line.kind === 'code' ? body : trimmed) + close + line.tail;
    }
    if (index > from.line) text += line.gap + body;
    else if (line.kind === 'code') text = line.head + body;
    else text = line.head + passedCells(line, from.at) + markers(from.at).open + body.trimStart();
  }
  return text;
}

/** Empty cells that keep the rest of a cut row in its own column. */
function passedCells({ kind, body }: Line, at: number): string {
  if (kind !== 'row' || !at) return '';
  const borders = body.slice(0, at).match(/(?<!\\)\|/g)?.length ?? 0;
  return '| '.repeat(borders + (/^\s*\|/.test(body) ? 0 : 1));
}

/** The end of a sentence, else a space or a Chinese comma, else any place that breaks nothing, else `limit`. */
function bestCut({ body, inline }: Line, start: number, limit: number): number {
  const near = (at: number) => body.slice(Math.max(start, at - 4), at);
  const safe = (at: number) =>
    wholeCharacter(body, at) === at &&
    body[at - 1] !== '\u200d' &&
    !JOINS_PREVIOUS.test(body.slice(at, at + 2)) &&
    !(inline && (inline.spans().breaks(inline.offset + at) || STARTS_BLOCK.test(body.slice(at, at + 14))));
  const sentence = (at: number) =>
    /(?:[.!?]["')”]?\s|[。！？][”」』）]?)$/.test(near(at)) && !/[”」』）]/.test(body[at] ?? '');
  const pause = (at: number) => /[\s，、；：]$/.test(near(at));
  const middle = (start + limit) >> 1;
  for (const [suits, floor] of [
    [sentence, middle],
    [pause, middle],
    [(at: number) => pause(at) || sentence(at), Math.max(start, limit - 200)],
    [() => true, start],
  ] as const) {
    for (let at = limit; at > floor; at--) if (suits(at) && safe(at)) return at;
  }
  return limit;
}

/** Takes out the link definitions that are in use, so that each part can carry the ones that it needs. */
function liftDefinitions(all: Line[], canRepeat: (text: string) => boolean) {
  const labelsIn = (text: string) => Array.from(text.matchAll(LABEL), ([, label = '']) => label.trim().toLowerCase());
  const definitions = new Map<string, string>();
  const hasAny = all.some(({ kind }) => kind === 'definition');
  const used = new Set(hasAny ? all.flatMap((line) => (line.inline ? labelsIn(line.gap + line.body) : [])) : []);
  let carried = '';
  const lines = all.flatMap((line) => {
    const [label = ''] = line.kind === 'definition' ? labelsIn(line.body) : [];
    if (used.has(label) && line.kind === 'definition' && !definitions.has(label) && canRepeat(line.body)) {
      definitions.set(label, line.body.trim());
      carried += line.gap.slice(0, line.gap.lastIndexOf('\n'));
      return [];
    }
    const kept = carried ? { ...line, gap: carried + line.gap } : line;
    carried = '';
    return [kept];
  });
  const definitionsFor = (text: string) => {
    if (!definitions.size) return '';
    const needed = [...new Set(labelsIn(text))].flatMap((label) => definitions.get(label) ?? []);
    return needed.length ? `\n\n${needed.join('\n')}` : '';
  };
  return { lines, definitionsFor };
}
