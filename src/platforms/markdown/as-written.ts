import { COMPARISON, Containers, RULE } from './containers.ts';
import { type Dialect, escapeMarks, inlineAsWritten } from './inline.ts';
import { latexToText } from './latex.ts';
import { closesFence, DEFINITION, DELIMITER, FENCE, HEADING } from './lines.ts';

const MAX_FORMULA_LINES = 30;
const FORMULA_END = new Map([
  ['$$', '$$'],
  ['\\[', '\\]'],
]);

/** Converts a multi-line formula to text, or to a code block if it is too complex. */
export function displayFormula(lines: string[], start: number, opening: string) {
  const closing = FORMULA_END.get(opening.trim());
  if (!closing) return undefined;
  const below = lines.slice(start + 1, start + MAX_FORMULA_LINES).map((line) => line.replace(/^[\s>]*/, '').trimEnd());
  const end = below.findIndex((line) => !line || line === closing || line.includes('`'));
  if (end < 1 || below[end] !== closing) return undefined;
  const source = below.slice(0, end);
  const text = latexToText(source.join('\n'))?.split('\n');
  const shown = text?.map((line) => escapeMarks(line).replace(/^[-+>#](?= )/, '\\$&')) ?? ['```', ...source, '```'];
  return { shown, last: start + end + 1 };
}

/** The index of the line that opens a formula that is still streaming, or else the number of lines. */
export function openFormulaAt(lines: string[]): number {
  let open: { at: number; closing: string } | undefined;
  for (const [at, line] of lines.map((text) => text.trim()).entries()) {
    const closing = FORMULA_END.get(line);
    if (!open && closing) open = { at, closing };
    else if (open && (!line || line === open.closing || at - open.at >= MAX_FORMULA_LINES)) open = undefined;
  }
  return open?.at ?? lines.length;
}

/**
 * Rewrites Markdown so that a CommonMark parser shows it as meant. The marks in sums, globs, names, paths and
 * `<placeholders>` are escaped, simple LaTeX becomes text, and `<br>` in a table becomes a separator.
 * Code and the output of `escapeMarkdown` are left alone, so a second pass changes nothing. Takes linear time.
 */
export function asWritten(markdown: string, dialect: Dialect = {}): string {
  if (!/[*_~\\$<>]/.test(markdown)) return markdown;
  const lines = markdown.split(/\r\n?|\n/);
  const containers = new Containers();
  const result: string[] = [];
  let paragraph: { prefix: string; body: string }[] = [];
  let fence: string | undefined;
  let inTable = false;

  const flush = () => {
    if (!paragraph.length) return;
    const text = paragraph.map(({ body }) => body).join('\n');
    const bodies = inlineAsWritten(text, { ...dialect, inTable }).split('\n');
    for (const [index, { prefix }] of paragraph.entries())
      result.push(prefix + bodies[index]?.replace(COMPARISON, '$1\\>'));
    paragraph = [];
  };

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const { body, moved, indent } = containers.read(line, Boolean(fence));
    const prefix = line.slice(0, line.length - body.length);
    if (moved) fence = undefined;
    if (fence) {
      if (closesFence(body, fence)) fence = undefined;
      result.push(line);
      continue;
    }
    fence = FENCE.exec(body)?.[2];
    const ends = Boolean(fence) || !body.trim() || RULE.test(body);
    const heading = HEADING.test(body);
    const formula = displayFormula(lines, index, body);
    const row = body.trimStart().startsWith('|');
    const header = body.includes('|') && DELIMITER.test(lines[index + 1]?.slice(indent.length) ?? '');
    if (ends || heading || formula || row || header || (moved && prefix.trim())) flush();
    inTable = !ends && !heading && (row || header || (inTable && !moved));

    if (formula) {
      result.push(prefix + formula.shown.join(`\n${indent}`));
      index = formula.last;
    } else if (ends || (!paragraph.length && (/^( {4}|\t)/.test(body) || DEFINITION.test(body)))) result.push(line);
    else paragraph.push({ prefix, body });
    if (heading || inTable) flush();
  }
  flush();
  return result.join('\n');
}
