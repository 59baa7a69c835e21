import { eastAsianWidth } from 'get-east-asian-width';
import type { Tokens } from 'marked';

/** Beyond this many columns a grid wraps so often that it no longer reads as one. */
const MAX_WIDTH = 100;
const GLYPH = /\p{RI}{2}|.(?:[\p{M}\p{Emoji_Modifier}]|\u200d.)*/gu;

function widthOf(text: string): number {
  let width = 0;
  for (const [glyph] of text.matchAll(GLYPH)) {
    width += /\p{Emoji_Presentation}|\ufe0f/u.test(glyph) ? 2 : eastAsianWidth(glyph.codePointAt(0) ?? 0);
  }
  return width;
}

/** The rows, header first, as monospaced text. Undefined if that would be too wide to read. */
export function grid(rows: string[][], align: Tokens.Table['align']): string | undefined {
  const widths = align.map((_, column) => Math.max(1, ...rows.map((row) => widthOf(row[column] ?? ''))));
  if (rows.length > 1 && widths.reduce((sum, width) => sum + width + 3, -3) > MAX_WIDTH) return undefined;
  const pad = (cell: string, column: number) => {
    const spare = (widths[column] ?? 0) - widthOf(cell);
    const left = align[column] === 'right' ? spare : align[column] === 'center' ? spare >> 1 : 0;
    return ' '.repeat(left) + cell + ' '.repeat(spare - left);
  };
  const [header, ...body] = rows.map((row) => row.map(pad).join(' | ').trimEnd());
  return [header, widths.map((width) => '-'.repeat(width)).join('-+-'), ...body].join('\n');
}
