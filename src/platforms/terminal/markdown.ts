// Markdown is rendered a line at a time, because a printed line cannot be taken back: what comes later in a
// streaming reply must never change how an earlier line looks. Only a table or a formula waits for its end.
import type { MarkedToken, Token } from 'marked';
import stringWidth from 'string-width';
import { printable } from '../../core/util/printable.ts';
import { displayFormula, openFormulaAt } from '../markdown/as-written.ts';
import { COMPARISON } from '../markdown/containers.ts';
import { inlineAsWritten } from '../markdown/inline.ts';
import { lexInline } from '../markdown/lex.ts';

const CODES = { bold: [1, 22], dim: [2, 22], italic: [3, 23], code: [36, 39] } as const;
export type Paint = (style: keyof typeof CODES, text: string) => string;
export const coloured: Paint = (style, text) => `\x1b[${CODES[style][0]}m${text}\x1b[${CODES[style][1]}m`;
export const plain: Paint = (_style, text) => text;

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const TABLE_ROW = /^\s*\|/;
const TABLE_RULE = /^[\s|:]*-[\s|:-]*$/;

function paintTokens(tokens: Token[], paint: Paint): string {
  const painted = (tokens as MarkedToken[]).map((token) => {
    switch (token.type) {
      case 'strong':
        return paint('bold', paintTokens(token.tokens, paint));
      case 'em':
        return paint('italic', paintTokens(token.tokens, paint));
      case 'codespan':
        return paint('code', token.text);
      case 'escape':
        return token.text;
      case 'link':
      case 'image': {
        const label = paintTokens(token.tokens, paint);
        const href = printable(token.href);
        if (!/^[![<]/.test(token.raw)) return token.text;
        return label && label !== href ? `${label} (${href})` : href;
      }
      default:
        return token.raw;
    }
  });
  return painted.join('');
}

const inline = (text: string, paint: Paint, inTable = false): string =>
  paintTokens(lexInline(inlineAsWritten(text, { inTable, readsChineseBold: true })), paint);

function renderLine(line: string, paint: Paint): string {
  const heading = /^#{1,6}\s+(.*)/.exec(line);
  if (heading) return paint('bold', inline(heading[1] ?? '', paint));
  if (/^\s*([-*_])(?: ?\1){2,}\s*$/.test(line)) return paint('dim', '─'.repeat(20));
  if (COMPARISON.test(line)) return inline(line, paint);
  const [start = '', quotes = '', indent = '', bullet] = /^((?:> ?)*)(\s*)([-*+] )?/.exec(line) ?? [];
  const bars = '│ '.repeat(quotes.replaceAll(' ', '').length);
  return bars + indent + (bullet ? '• ' : '') + inline(line.slice(start.length), paint);
}

function renderTable(lines: string[], paint: Paint): string[] {
  if (!TABLE_RULE.test(lines[1] ?? '')) return lines.map((line) => renderLine(line, paint));
  const cellsOf = (line: string) =>
    line
      .trim()
      .replace(/^\||(?<!\\)\|$/g, '')
      .split(/(?<!\\)\|/)
      .map((cell) => inline(cell.trim(), paint, true));
  const rows = lines.toSpliced(1, 1).map(cellsOf);
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell));
  }
  const padded = (cell: string, column: number) => cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
  const [head = '', ...body] = rows.map((row) => row.map(padded).join('  ').trimEnd());
  return [paint('bold', head), paint('dim', widths.map((width) => '─'.repeat(width)).join('  ')), ...body];
}

/** `openFence` continues a code block from earlier text. The returned `fence` is the one still open at the end. */
export function renderMarkdown(
  markdown: string,
  paint: Paint,
  openFence?: string,
): { lines: string[]; fence?: string } {
  const lines: string[] = [];
  let fence = openFence;
  let table: string[] = [];
  const endTable = () => {
    for (const line of renderTable(table, paint)) lines.push(line);
    table = [];
  };
  const source = markdown ? printable(markdown).replace(/\n$/, '').split('\n') : [];
  for (let index = 0; index < source.length; index++) {
    const formula = fence ? undefined : displayFormula(source, index, source[index] ?? '');
    if (formula) {
      endTable();
      lines.push(...renderMarkdown(formula.shown.join('\n'), paint).lines);
      index = formula.last;
      continue;
    }
    const line = source[index] ?? '';
    if (!fence && TABLE_ROW.test(line)) {
      table.push(line);
      continue;
    }
    endTable();
    const marker = FENCE.exec(line)?.[1];
    if (fence ? marker?.startsWith(fence) && line.trim() === marker : marker) {
      fence = fence ? undefined : marker;
      lines.push(paint('dim', line));
    } else lines.push(fence ? line : renderLine(line, paint));
  }
  endTable();
  return { lines, fence };
}

/** How much of an unfinished text can be printed now: its whole lines, up to a table or formula that may still grow. */
export function settledLength(markdown: string): number {
  const ended = markdown.split('\n').slice(0, -1);
  const whole = ended.slice(0, openFormulaAt(ended));
  const settled = whole.slice(0, whole.findLastIndex((line) => !TABLE_ROW.test(line)) + 1);
  return settled.reduce((length, line) => length + line.length + 1, 0);
}
