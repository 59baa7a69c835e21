import { type Link, type Parts, targetOf } from './parts.ts';
import { markdownTable } from './rows.ts';
import { child, type Element, findAll, val } from './xml.ts';

const SKIPPED_ELEMENTS = new Set(['del', 'moveFrom', 'pPr', 'rPr', 'rt']);
const CHARACTERS = new Map(Object.entries({ tab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' }));
const ROMAN = ['', 'i', 'ii', 'iii', 'iv', 'v', 'vi', 'vii', 'viii', 'ix'];
const CHINESE = ['', ...'一二三四五六七八九'];

/** Formats a list number as Word shows it, because people cite clauses by these numbers. */
function formatNumeral(count: number, format = ''): string {
  const [tens, ones] = [Math.floor(count / 10), count % 10];
  const cased = (text: string) => (format.startsWith('upper') ? text.toUpperCase() : text);
  if (format.endsWith('Letter') && count <= 26) return cased(String.fromCharCode(96 + count));
  if (format.endsWith('Roman') && count < 40) return cased('x'.repeat(tens) + ROMAN[ones]);
  if (!/Counting/.test(format) || count > 99) return String(count);
  return `${tens > 1 ? CHINESE[tens] : ''}${tens ? '十' : ''}${CHINESE[ones]}`;
}

const findByAttribute = (elements: Element[], attribute: string, value: string | undefined) =>
  value === undefined ? undefined : elements.find(({ attributes }) => attributes[attribute] === value);

/** Returns a function that gives each list item's marker. Call it in document order, since it counts the items. */
function listMarkers(numbering: Element): (list: string | undefined, depth: number) => string {
  const [lists, definitions] = [findAll(numbering, 'num'), findAll(numbering, 'abstractNum')];
  const counters = new Map<Element, number[]>();
  const started = new Set<Element>();
  return (id, depth) => {
    const list = findByAttribute(lists, 'numId', id);
    const definition = findByAttribute(definitions, 'abstractNumId', val(list, 'abstractNumId'));
    if (!list || !definition) return '';
    const level = (at: number) => findByAttribute(definition.children, 'ilvl', String(at));
    const start = (at: number) => Number(val(level(at), 'start') ?? 1);
    const before = counters.get(definition) ?? [];
    const restart = started.has(list)
      ? undefined
      : val(findByAttribute(list.children, 'ilvl', String(depth)), 'startOverride');
    const counts = Array.from({ length: depth }, (_, at) => before[at] ?? start(at));
    counts.push(restart ? Number(restart) : (before[depth] ?? start(depth) - 1) + 1);
    counters.set(definition, counts);
    started.add(list);
    if (val(level(depth), 'numFmt') === 'bullet') return '- ';
    const marker = (val(level(depth), 'lvlText') ?? '').replace(/%(\d)/g, (_, at: string) =>
      formatNumeral(counts[Number(at) - 1] ?? 1, val(level(Number(at) - 1), 'numFmt')),
    );
    return marker && `${marker} `;
  };
}

export async function readDocx(parts: Parts, document: Element, links: Link[]): Promise<string> {
  const styles = findAll(await parts.xml(targetOf(links, 'styles')), 'style');
  const markerOf = listMarkers(await parts.xml(targetOf(links, 'numbering')));

  function inline(element: Element): string {
    const { name, attributes, children, text } = element;
    if (SKIPPED_ELEMENTS.has(name)) return '';
    if (name === 't') return text;
    if (name === 'txbxContent') return `\n${blocks(element)}\n`;
    if (name === 'docPr') return attributes.descr ? `[Picture: ${attributes.descr}]` : '';
    if (/^(footnote|endnote|comment)Reference$/.test(name)) return `[${name.slice(0, -9)} ${attributes[':id']}]`;
    const inner = CHARACTERS.get(name) ?? children.map(inline).join('');
    const address = name === 'hyperlink' && targetOf(links, attributes[':id']);
    return address && address !== inner ? `[${inner}](${address})` : inner;
  }

  function paragraph(element: Element): string {
    const text = inline(element).trim();
    const chain = [element];
    let style = findByAttribute(styles, 'styleId', val(element, 'pPr', 'pStyle'));
    for (; style && !chain.includes(style); style = findByAttribute(styles, 'styleId', val(style, 'basedOn')))
      chain.push(style);
    const setting = (...path: string[]) => chain.map((one) => val(one, ...path)).find((value) => value !== undefined);
    const depth = Math.min(8, Number(setting('pPr', 'numPr', 'ilvl') ?? 0));
    const marker = markerOf(setting('pPr', 'numPr', 'numId'), depth);
    const named = /^(?:heading (\d)|title)$/i.exec(setting('name') ?? '');
    const heading = named ? Number(named[1] ?? 1) : Number(setting('pPr', 'outlineLvl') ?? 9) + 1;
    if (!text) return '';
    if (heading <= 9) return `${'#'.repeat(heading)} ${marker}${text}`;
    return marker ? '  '.repeat(depth) + marker + text : text;
  }

  const blanks = (count: number) => Array<string>(Math.max(0, Math.min(63, count))).fill('');
  const cells = (row: Element) => [
    ...blanks(Number(val(row, 'trPr', 'gridBefore') ?? 0)),
    ...findAll(row, 'tc').flatMap((cell) => [blocks(cell), ...blanks(Number(val(cell, 'tcPr', 'gridSpan') ?? 1) - 1)]),
  ];
  const table = (element: Element) =>
    markdownTable(findAll(element, 'tr').flatMap((row) => (child(row, 'trPr', 'del') ? [] : [cells(row)])));

  function blocks(parent: Element): string {
    return findAll(parent, 'p', 'tbl')
      .map((block) => (block.name === 'p' ? paragraph(block) : `\n${table(block)}\n`))
      .filter(Boolean)
      .join('\n');
  }

  const sections = new Set([blocks(document)]);
  for (const { type, target } of links) {
    if (!/^(header|footer|footnotes|endnotes|comments)$/.test(type)) continue;
    const part = await parts.xml(target);
    for (const one of type.endsWith('s') ? part.children : [part]) {
      const label = [type.replace(/s$/, ''), one.attributes[':id'], one.attributes.author].filter(Boolean).join(' ');
      const text = blocks(one);
      if (text) sections.add(`[${label}] ${text}`);
    }
  }
  return [...sections].join('\n\n');
}
