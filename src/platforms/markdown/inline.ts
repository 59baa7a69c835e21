// Escapes the characters in one paragraph that a Markdown parser would wrongly treat as markup. See as-written.ts.
import { pairEmphasis, type Run } from './emphasis.ts';
import { latexToText } from './latex.ts';
import { lastPassing } from './search.ts';

// Every pattern stops at the next opener of its own kind or at a fixed length, which keeps the scan linear.
const PIECE = new RegExp(
  [
    /(?<ticks>`+)/,
    /\]\((?<target>(?:[^()\n]|\([^()\n]*\))*)\)/,
    /<[a-z]+:[^\s<>]*>|<[\w.+-]+@[\w.-]+>/,
    /(?:https?:\/\/|www\.)[!-)+-;=?-Z\\^_a-{}~]*[\w/=#](?<!_)/,
    /(?<math>\$\$(?:\\.|[^$\\\n]){1,1000}\$\$|\\\((?:\\[^()\n]|[^\\\n])+\\\)|\\\[(?:\\[^[\]\n]|[^\\\n])+\\\])/,
    /(?<dollars>\$(?<![\w$]\$)(?![\s$])(?:\\.|[^$\\\n`]){1,300}\$(?<!\s\$)(?![\w{]))/,
    /(?<backslash>\\)/,
    /(?<run>\*+|_+|~+)/,
    /(?<lineBreak>(?:<br ?\/?> ?){1,3})/,
    /(?<tag><(?=\/?[a-z]))/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'gi',
);

/** What `escapeMarkdown` writes, and what else people escape on purpose. */
const ESCAPE = /\\[\\`*_[\]<>~|^&$#!]|(?<=^\d{1,9})\\[.)]$|^\\[-+]$/g;
const WORD = /(?:\\[`\\]|[^\s`])+/g;
const PUNCTUATION = /[\u3001-\u303f\uff01-\uff0f\uff1a-\uff20“”‘’…—:,.?"%$€£¥]/;
const LETTER = /[\p{L}\p{N}]/u;

export const escapeMarks = (text: string): string => text.replace(/[\\`*_[\]<~|^$]/g, '\\$&');

/**
 * Whether the backslash at a position is part of a path or a pattern. One backslash that escapes nothing, as in
 * `\\server\share` or `\d+\.\d+`, shows that the writer of that word was not escaping.
 */
function rawBackslashes(text: string): (at: number) => boolean {
  const words = Array.from(text.includes('\\') ? text.matchAll(WORD) : [], ({ 0: word, index }) => {
    const breaksLine = text[index + word.length] === '\n' && !/\b[A-Z]:\\$/.test(word.slice(-4));
    const stray = word.replace(ESCAPE, ' ');
    return { index, raw: (breaksLine ? stray.slice(0, -1) : stray).includes('\\') };
  });
  return (at) => words[lastPassing(0, words.length - 1, (n) => (words[n]?.index ?? 0) <= at)]?.raw ?? false;
}

/** Finds the end of the code span that a run of backticks opens. */
function codeSpans(text: string): (length: number, from: number) => number | undefined {
  const runs = new Map<number, number[]>();
  for (const { 0: run, index } of text.matchAll(/`+/g)) {
    if (!runs.get(run.length)?.push(index)) runs.set(run.length, [index]);
  }
  return (length, from) => {
    const starts = runs.get(length) ?? [];
    const start = starts[lastPassing(0, starts.length - 1, (n) => (starts[n] ?? 0) < from) + 1];
    return start === undefined ? undefined : start + length;
  };
}

/** Undefined for prices, shell variables, patterns, and the output of `escapeMarkdown`. */
function formula(source: string): string | undefined {
  const width = /^\$[^$]/.test(source) ? 1 : 2;
  const body = source.slice(width, -width);
  const marked = /\\[a-z%]|[\^_]/i.test(body.replace(/\\[\\^_]/g, ''));
  const short = source.startsWith('\\(') && (body.includes('=') || !/[a-z]{3}|[*?]|\.\+/i.test(body));
  if (!marked && !short && !(source.startsWith('$$') && body.includes('='))) return undefined;
  if (width === 1 && /^[A-Z]{2}\w*_|\*\*/.test(body)) return undefined;
  // Words between two dollar signs, with no LaTeX command, are prose: `ad_spend ($), unit_cost ($)`.
  const isProse = !body.includes('\\') && /^\)|[a-z]{3}|\p{sc=Han}/iu.test(body.replace(/\{[^{}]*\}/g, ''));
  if (width === 1 && isProse) return undefined;
  return latexToText(body)?.replaceAll('\n', '; ');
}

export interface Dialect {
  /** The parser reads `**重点：**内容` as bold, as lex.ts does, so the punctuation can stay inside. */
  readsChineseBold?: boolean;
}

export function inlineAsWritten(text: string, { inTable, readsChineseBold }: Dialect & { inTable: boolean }): string {
  const isRaw = rawBackslashes(text);
  const endOfCode = codeSpans(text);
  const edits: { at: number; length: number; text: string }[] = [];
  const runs: Run[] = [];
  PIECE.lastIndex = 0;
  for (let match = PIECE.exec(text); match; match = PIECE.exec(text)) {
    const { 0: piece, index: at } = match;
    const { ticks, target, math, dollars, backslash, run, lineBreak, tag } = match.groups ?? {};
    const replace = (length: number, replacement: string) => {
      edits.push({ at, length, text: replacement });
      PIECE.lastIndex = at + length;
    };
    const readable = math || dollars ? formula(piece) : undefined;
    if (readable) replace(piece.length, escapeMarks(readable));
    else if (ticks) PIECE.lastIndex = endOfCode(ticks.length, PIECE.lastIndex) ?? PIECE.lastIndex;
    else if (target && /\\[a-z.]/i.test(target) && !target.includes('://')) replace(1, '\\]');
    else if (backslash || math?.startsWith('\\')) {
      const next = text[at + 1] ?? '';
      if (isRaw(at) && next !== '`' && !(inTable && next === '|')) replace(1, '\\\\');
      else PIECE.lastIndex = at + 2;
    } else if (math || dollars) PIECE.lastIndex = at + 1;
    else if (run) runs.push({ mark: run, at });
    else if (lineBreak && inTable) replace(piece.length, /[\s|.,;:。，；：]/.test(text[at - 1] ?? '') ? ' ' : '; ');
    else if (lineBreak || tag) replace(1, '\\<');
  }

  const pairs = pairEmphasis(text, runs);
  const paired = new Set(pairs.flat());
  const active = runs.filter((run) => !isInert(text, run));
  const alone = (mark: string) => active.filter((run) => run.mark[0] === mark).length < 2;
  // A mark with nothing to pair with is safe as it is.
  const safe = ['*', '_', '~'].filter(alone);
  for (const run of active) {
    if (paired.has(run) || safe.includes(run.mark[0] ?? '')) continue;
    edits.push({ at: run.at, length: run.mark.length, text: escapeMarks(run.mark) });
  }
  for (const [opener, closer] of pairs) {
    if (!readsChineseBold || opener.mark !== '**') edits.push(...punctuationOutside(text, opener, closer));
  }

  let [result, copied] = ['', 0];
  for (const edit of edits.sort((a, b) => a.at - b.at)) {
    if (edit.at < copied) continue;
    result += text.slice(copied, edit.at) + edit.text;
    copied = edit.at + edit.length;
  }
  return result + text.slice(copied);
}

/** Whether the run needs no escape in any parser: `3 * 4`, `snake_case`. `~~` is kept for strikethrough. */
function isInert(text: string, { mark, at }: Run): boolean {
  const around = (text[at - 1] ?? ' ') + (text[at + mark.length] ?? ' ');
  return mark === '~~' || !around.trim() || (mark[0] === '_' && /^[\p{L}\p{N}]{2}$/u.test(around));
}

/** CommonMark wants a space after `**重点：**`, which Chinese never has. It does read `**重点**：`. */
function punctuationOutside(text: string, opener: Run, closer: Run) {
  const { mark } = opener;
  if (mark !== closer.mark) return [];
  const [start, end] = [opener.at + mark.length, closer.at];
  let [first, last] = [start, end];
  while (first < end && PUNCTUATION.test(text[first] ?? '')) first++;
  while (last > first && PUNCTUATION.test(text[last - 1] ?? '')) last--;
  if (first === last) return [];
  const edits = [];
  if (first > start && LETTER.test(text[opener.at - 1] ?? '')) {
    edits.push({ at: opener.at, length: first - opener.at, text: text.slice(start, first) + mark });
  }
  if (last < end && text[last - 1] !== '\\' && LETTER.test(text[end + mark.length] ?? '')) {
    edits.push({ at: last, length: end + mark.length - last, text: mark + text.slice(last, end) });
  }
  return edits;
}
