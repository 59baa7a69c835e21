import { type Link, type Parts, targetOf } from './parts.ts';
import { csvLine, markdownTable } from './rows.ts';
import { child, type Element, findAll } from './xml.ts';

const SKIPPED_PLACEHOLDERS = /^(sldNum|sldImg|dt|hdr|ftr)$/;

function paragraphs(parent: Element): string {
  return findAll(parent, 'p')
    .flatMap((paragraph) => {
      const text = findAll(paragraph, 't', 'br').map((run) => (run.name === 't' ? run.text : '\n'));
      const depth = Math.min(8, Number(child(paragraph, 'pPr')?.attributes.lvl ?? 0));
      return text.length ? ['  '.repeat(depth) + text.join('')] : [];
    })
    .join('\n');
}

function chartText(chart: Element): string {
  const values = (parent: Element | undefined) => findAll(parent, 'v').map(({ text }) => text);
  const series = findAll(chart, 'ser');
  const rows = series.map((one) => [
    values(child(one, 'tx')).join(' '),
    ...values(child(one, 'val') ?? child(one, 'yVal')),
  ]);
  const categories = values(child(series[0], 'cat') ?? child(series[0], 'xVal'));
  return [`[Chart] ${paragraphs(chart)}`.trim(), ...[['', ...categories], ...rows].map(csvLine)].join('\n');
}

function shapes(slide: Element): string[] {
  return findAll(slide, 'sp', 'tbl').map((shape) => {
    if (shape.name === 'tbl')
      return markdownTable(findAll(shape, 'tr').map((row) => findAll(row, 'tc').map(paragraphs)));
    const role = findAll(shape, 'ph')[0]?.attributes.type ?? '';
    const text = SKIPPED_PLACEHOLDERS.test(role) ? '' : paragraphs(shape);
    return text && /^(title|ctrTitle)$/.test(role) ? `### ${text}` : text;
  });
}

/** Slides are ordered by the presentation's slide list, because a part keeps its name when its slide is moved. */
export async function readPptx(parts: Parts, presentation: Element, links: Link[]): Promise<string> {
  const slides: string[] = [];
  for (const { attributes } of findAll(child(presentation, 'sldIdLst'), 'sldId')) {
    const name = targetOf(links, attributes[':id']) ?? '';
    const [slide, own] = [await parts.xml(name), await parts.links(name)];
    const blocks = shapes(slide);
    for (const { type, target } of own) {
      if (type === 'chart') blocks.push(chartText(await parts.xml(target)));
      if (type === 'diagramData') blocks.push(paragraphs(await parts.xml(target)));
    }
    const notes = shapes(await parts.xml(targetOf(own, 'notesSlide'))).filter(Boolean);
    const heading = `## Slide ${slides.length + 1}${/^(0|false)$/.test(slide.attributes.show ?? '') ? ' (hidden)' : ''}`;
    const body = blocks.filter(Boolean).join('\n') || '[No text on this slide.]';
    slides.push([heading, body, ...(notes.length ? [`Notes: ${notes.join('\n')}`] : [])].join('\n'));
  }
  return slides.join('\n\n');
}
