import { type Html, html } from './html.ts';
import type { Words } from './messages.ts';
import { fold, table } from './parts.ts';

interface Chart {
  title: string;
  headline: string;
  points: [day: string, value: number][];
  format(value: number): string;
  top?: number;
  tone?: 'bar' | 'bad' | 'second';
}

const [STEP, HEIGHT] = [10, 100];

/** Its labels are outside the SVG, so they keep their size on a phone. The table says all that the bars do. */
export function barChart(words: Words, { title, headline, points, format, top: given, tone = 'bar' }: Chart): Html {
  const most = Math.max(0, ...points.map(([, value]) => value));
  const top = given ?? most;
  const width = points.length * STEP;
  const bars = points.map(([day, value], index) => {
    const height = value ? Math.max(1, Math.round((value / top) * HEIGHT)) : 0;
    return html`<rect class="${tone}" x="${index * STEP + 1}" y="${HEIGHT - height}" width="${STEP - 2}" height="${height}"><title>${day}: ${format(value)}</title></rect>`;
  });
  const figures = points.toReversed().map(([day, value]) => [day, format(value)]);
  return html`<section class="panel"><header><h2>${title}</h2><strong class="figure">${headline}</strong></header>
    <div class="axis">${format(top)}</div>
    <svg class="chart" viewBox="0 0 ${width} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${words.chartSummary(title, headline, format(most))}">
      <path d="M0 0H${width}M0 ${HEIGHT / 2}H${width}M0 ${HEIGHT}H${width}"/>${bars}</svg>
    <div class="axis"><span>${points[0]?.[0]}</span><span>${points.at(-1)?.[0]}</span></div>
    ${fold(words.asTable, table([words.day, title], figures))}</section>`;
}
