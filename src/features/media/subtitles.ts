// SRT, WebVTT and ASS, read into timed lines of plain text.
import { oneLine } from '../../core/util/text.ts';
import { unixLines } from '../files/index.ts';

export interface Cue {
  /** In seconds. */
  start: number;
  text: string;
}

const TIME = String.raw`(?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,3})?`;
const TIMING = new RegExp(String.raw`^\s*(${TIME})\s*-->\s*(${TIME})`);
const WORD_TIME = /<\d{1,3}:[\d:.]{6,9}>/;
// Only known tags are removed, because "a < b" and "<name>" can be part of the spoken text.
const TAG = /<\/?(?:[biusv]|c|font|lang|ruby|span)(?:[.\s][^<>]*)?>|<\d{1,3}:[\d:.]{6,9}>|\{\\[^{}]*\}/gi;
const ENTITIES: Record<string, string> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  nbsp: ' ',
  lrm: '',
  rlm: '',
};

const secondsOf = (time: string): number =>
  time.split(':').reduce((total, part) => total * 60 + Number(part.replace(',', '.')), 0);

const stripMarkup = (line: string): string =>
  oneLine(
    line
      .replace(/<v(?:\.[^\s<>]+)? ([^<>]+)>/g, '$1: ')
      .replace(/<rt>[^<]*(?:<\/rt>)?|<br ?\/?>/gi, (tag) => (/^<br/i.test(tag) ? ' ' : ''))
      .replace(TAG, '')
      .replace(/&(?:#(\d{1,7}|x[\da-f]{1,6})|([a-z]{2,4}));/gi, (whole, code?: string, name?: string) => {
        if (name) return ENTITIES[name] ?? whole;
        const point = Number(`0${code}`);
        return point > 0 && point <= 0x10ffff ? String.fromCodePoint(point).toWellFormed() : whole;
      }),
  );

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\uff00-\uffef]/u;
const PUNCTUATED = /[\u3000-\u303f\uff00-\uffef]/u;

/** Joins with spaces, except between Chinese punctuation and the Chinese or Japanese text that follows it. */
export const joinText = (parts: string[]): string =>
  parts
    .map((part, index) => {
      const before = parts[index - 1]?.at(-1);
      return !before || (PUNCTUATED.test(before) && UNSPACED.test(part.charAt(0))) ? part : ` ${part}`;
    })
    .join('');

function timedBlocks(text: string) {
  const isVtt = text.trimStart().startsWith('WEBVTT');
  const blocks: { start: number; end: number; lines: string[] }[] = [];
  const lines = text.split('\n');
  let open = false;
  for (const [index, line] of lines.entries()) {
    const [, start, end] = TIMING.exec(line) ?? [];
    const beforeTiming = TIMING.test(lines[index + 1] ?? '');
    if (start && end) {
      blocks.push({ start: secondsOf(start), end: secondsOf(end), lines: [] });
      open = true;
    } else if (!line && isVtt && blocks.at(-1)?.lines.length) open = false;
    else if (open && !(beforeTiming && /^\s*\d+\s*$/.test(line))) blocks.at(-1)?.lines.push(line);
  }
  return blocks;
}

/** Reads SRT or WebVTT. Automatic captions repeat the previous cue's last line, and such repeats are dropped. */
function readTimed(text: string): Cue[] {
  const blocks = timedBlocks(text).map((block) => ({ ...block, texts: block.lines.map(stripMarkup).filter(Boolean) }));
  const isScrolling = blocks.some(({ start, end, texts }, index) => {
    const isHold = end - start < 0.02;
    return isHold && texts.length > 0 && texts[0] === blocks[index - 1]?.texts.at(-1);
  });
  return blocks.flatMap(({ start, lines, texts }, index) => {
    const timed = lines.findIndex((line) => WORD_TIME.test(line));
    const isNew = timed === 0 && texts.length === 1;
    const carried = (isScrolling || timed > 0) && !isNew && texts[0] === blocks[index - 1]?.texts.at(-1);
    const fresh = carried ? texts.slice(1) : texts;
    return fresh.length ? [{ start, text: joinText(fresh) }] : [];
  });
}

function readAss(text: string): Cue[] {
  let fields = ['layer', 'start', 'end', 'style', 'name', 'marginl', 'marginr', 'marginv', 'effect', 'text'];
  const cues = new Map<string, Cue>();
  for (const line of text.split('\n')) {
    const [, kind, rest = ''] = /^\s*(Format|Dialogue):(.*)/i.exec(line) ?? [];
    const values = rest.split(',');
    if (kind?.toLowerCase() === 'format') {
      const names = values.map((name) => name.trim().toLowerCase());
      if (names.includes('text')) fields = names;
    } else if (kind) {
      const start = secondsOf(values[fields.indexOf('start')] ?? 'none');
      const words = values
        .slice(fields.indexOf('text'))
        .join(',')
        // The text between \p1 and \p0 is drawing commands.
        .replace(/\{[^{}]*\}[^{]*/g, (run) => (/\\p[1-9]/.test(run) ? '' : run.slice(run.indexOf('}') + 1)))
        .replace(/\\[Nnh]/g, ' ');
      const speaker = values[fields.indexOf('name')]?.trim();
      const cue = { start, text: oneLine(speaker ? `${speaker}: ${words}` : words) };
      // Effects draw the same line in several layers.
      if (words.trim() && start >= 0) cues.set(`${start} ${cue.text}`, cue);
    }
  }
  return [...cues.values()];
}

export function readSubtitles(source: string): Cue[] {
  const text = unixLines(source);
  const cues = /^[ \t]*\[Events\]/im.test(text) ? readAss(text) : readTimed(text);
  return cues.sort((a, b) => a.start - b.start);
}

function formatTime(seconds: number): string {
  const two = (value: number) => String(Math.floor(value)).padStart(2, '0');
  return `${seconds >= 3600 ? `${Math.floor(seconds / 3600)}:` : ''}${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
}

/** Cues are grouped into lines, because a timestamp on every cue would double the tokens. */
const SECONDS_PER_LINE = 10;

export function timestamped(cues: Cue[]): string {
  const lines: { start: number; parts: string[] }[] = [];
  for (const { start, text } of cues) {
    const line = lines.at(-1);
    if (line && start - line.start < SECONDS_PER_LINE) line.parts.push(text);
    else lines.push({ start, parts: [text] });
  }
  return lines.map(({ start, parts }) => `[${formatTime(start)}] ${joinText(parts)}\n`).join('');
}
