import { format, isDateFormat } from 'numfmt';
import { FileProblem } from '../../core/chat/file-problem.ts';
import { type Link, type Parts, targetOf } from './parts.ts';
import { csvLine } from './rows.ts';
import { child, type Element, findAll, isOn, parseXml } from './xml.ts';

const DAYS_TO_1904 = 1462;
const MAX_COLUMNS = 16_384;

/** Excel's built-in number formats, which files refer to only by id. Locale-dependent dates become yyyy-mm-dd. */
const BUILT_IN_FORMATS: [ids: number[], pattern: string][] = [
  [[1], '0'],
  [[2], '0.00'],
  [[3], '#,##0'],
  [[4], '#,##0.00'],
  [[5, 6, 37, 38, 41, 42], '#,##0;(#,##0)'],
  [[7, 8, 39, 40, 43, 44], '#,##0.00;(#,##0.00)'],
  [[9], '0%'],
  [[10], '0.00%'],
  [[11, 48], '0.00E+00'],
  [[12, 13], '# ??/??'],
  [[14, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58], 'yyyy-mm-dd'],
  [[15], 'd-mmm-yy'],
  [[16], 'd-mmm'],
  [[17], 'mmm-yy'],
  [[18], 'h:mm AM/PM'],
  [[19], 'h:mm:ss AM/PM'],
  [[20, 32, 34, 55], 'h:mm'],
  [[21, 33, 35, 56], 'h:mm:ss'],
  [[22], 'yyyy-mm-dd h:mm'],
  [[45, 47], 'mm:ss'],
  [[46], '[h]:mm:ss'],
];

function patternsOf(styles: Element): (string | undefined)[] {
  const own = findAll(child(styles, 'numFmts'), 'numFmt').map(({ attributes }) => attributes);
  return findAll(child(styles, 'cellXfs'), 'xf').map(
    ({ attributes: { numFmtId } }) =>
      own.find((one) => one.numFmtId === numFmtId)?.formatCode ??
      BUILT_IN_FORMATS.find(([ids]) => ids.includes(Number(numFmtId)))?.[1],
  );
}

function formatNumber(value: number, pattern: string | undefined, from1904: boolean): string {
  // Excel's own General would shorten a long account number to 1.23457E+11.
  const plain = String(Number(value.toPrecision(15)));
  if (!pattern || /^(general|@)$/i.test(pattern)) return plain;
  try {
    const shift = from1904 && isDateFormat(pattern) && !/\[[hms]+\]/i.test(pattern) ? DAYS_TO_1904 : 0;
    return format(pattern, value + shift, { nbsp: false }).trim();
  } catch {
    return plain;
  }
}

const stringOf = (element: Element | undefined): string =>
  findAll(element, 't', 'rPh')
    .map(({ name, text }) => (name === 't' ? text : ''))
    .join('')
    .replace(/_x([0-9a-f]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, '\n');

const columnOf = (reference = ''): number =>
  [...reference.replace(/[^A-Z]/g, '')].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;

export async function readXlsx(parts: Parts, workbook: Element, links: Link[]): Promise<string> {
  const patterns = patternsOf(await parts.xml(targetOf(links, 'styles')));
  const from1904 = isOn(child(workbook, 'workbookPr')?.attributes.date1904);
  const strings: string[] = [];
  parseXml(await parts.text(targetOf(links, 'sharedStrings')), {
    name: 'si',
    take: (item) => strings.push(stringOf(item)),
  });

  function cellText(cell: Element): string {
    const { t: type = 'n', s: style = 0 } = cell.attributes;
    const [value, formula] = [child(cell, 'v')?.text, child(cell, 'f')];
    if (type === 'inlineStr') return stringOf(cell);
    // A generated file may hold formulas that were never calculated.
    if (!value) return formula && type !== 'str' ? `=${formula.text} (not calculated)` : '';
    if (type === 's') return strings[Number(value)] ?? '';
    if (type === 'b') return isOn(value) ? 'TRUE' : 'FALSE';
    return type === 'n' ? formatNumber(Number(value), patterns[Number(style)], from1904) : value;
  }

  const sheets: string[] = [];
  for (const { attributes } of findAll(workbook, 'sheet')) {
    const lines: string[] = [];
    let last = 0;
    const take = (row: Element) => {
      const cells: string[] = [];
      let column = -1;
      for (const cell of findAll(row, 'c')) {
        column = cell.attributes.r ? columnOf(cell.attributes.r) : column + 1;
        const text = cellText(cell);
        if (text && column < MAX_COLUMNS) cells[column] = text;
      }
      if (!cells.length) return;
      const number = Number(row.attributes.r ?? last + 1);
      if (number > last + 1) lines.push(`[Row ${number}:]`);
      lines.push(csvLine(Array.from(cells, (cell) => cell ?? '')) + (isOn(row.attributes.hidden) ? ' [hidden]' : ''));
      last = number;
    };
    const xml = await parts.text(targetOf(links, attributes[':id']));
    if (!xml) throw new FileProblem('damaged');
    parseXml(xml, { name: 'row', take });
    const hidden = /hidden/i.test(attributes.state ?? '') ? ' (hidden)' : '';
    sheets.push(`## Sheet: ${attributes.name}${hidden}\n${lines.join('\n') || '[Empty.]'}`);
  }
  return sheets.join('\n\n');
}
