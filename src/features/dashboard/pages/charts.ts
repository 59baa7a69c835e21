import { barChart } from '../chart.ts';
import type { Page, RequestContext } from '../context.ts';
import { DAYS, type Day, lastDays, memoryFill, surveyFigures } from '../figures.ts';
import { href, html } from '../html.ts';
import { count, gaps, meter, money, muted, panel, percent, rows } from '../parts.ts';

const FULLEST = 5;

export async function chartsPage(context: RequestContext): Promise<Page> {
  const { app, words } = context;
  const client = context.param('client') ? context.client() : undefined;
  const clients = client ? [client.settings] : context.clients;
  const found = await surveyFigures(app, clients);
  const days = lastDays(app.clock.now(), (client?.settings ?? app.settings.install).timezone);
  const figures = [...found.values.values()];
  const on = (day: string, key: keyof Day) => figures.reduce((sum, one) => sum + (one.get(day)?.[key] ?? 0), 0);
  const total = (key: keyof Day) => days.reduce((sum, day) => sum + on(day, key), 0);
  const series = (value: (day: string) => number) => days.map((day): [string, number] => [day, value(day)]);
  const fullest = clients
    .filter(({ id }) => !found.unread || found.values.has(id))
    .flatMap(({ id }) => app.client(id) ?? [])
    .map((one) => ({ id: one.id, name: one.settings.name, fill: memoryFill(one) }))
    .sort((a, b) => b.fill - a.fill)
    .slice(0, FULLEST)
    .map(
      ({ id, name, fill }) =>
        html`<div><a href="${href('client', { client: id })}">${name}</a>${meter(fill, name)}</div><strong>${percent(fill)}</strong>`,
    );
  const charts = [
    barChart(words, {
      title: words.spend,
      headline: money(total('usd')),
      points: series((day) => on(day, 'usd')),
      format: money,
    }),
    barChart(words, {
      title: words.cacheHits,
      headline: percent(total('cached') / (total('input') || 1)),
      points: series((day) => on(day, 'cached') / (on(day, 'input') || 1)),
      format: percent,
      top: 1,
      tone: 'second',
    }),
    barChart(words, {
      title: words.failures,
      headline: count(total('failed')),
      points: series((day) => on(day, 'failed')),
      format: count,
      tone: 'bad',
    }),
    panel(words.memoryFill, [muted(words.fullest), rows(fullest, words.none)]),
  ];
  return {
    title: words.charts,
    client,
    body: html`${gaps(context, found)}<div class="grid">${charts}</div>${muted(words.lastDays(DAYS))}`,
  };
}
