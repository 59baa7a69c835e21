import { and, gte, inArray, sql } from 'drizzle-orm';
import { shardWording } from '../../../cluster/messages.ts';
import { pauseIn, pauses } from '../../../core/budget/pause.ts';
import { clientOfRow, isNoLease } from '../../../core/budget/spend-rows.ts';
import { spend } from '../../../core/store/install-schema.ts';
import { localDate } from '../../../core/util/clock.ts';
import { clip } from '../../../core/util/text.ts';
import { type Card, clientCards, installCards } from '../cards.ts';
import type { Page, Visit } from '../context.ts';
import { memoryFill, surveyFigures, surveyWaiting } from '../figures.ts';
import { href, html } from '../html.ts';
import { badge, cardView, count, gaps, here, money, muted, paged, percent, stats, table } from '../parts.ts';

const CLIENTS_WITH_CARDS = 5;
const CARDS = 5;
const CLIENTS = 25;

function spentSince({ directory, clients, operator }: Visit, day: string): number {
  const ids = clients.map(({ id }) => id);
  const which = and(gte(spend.day, day), operator ? isNoLease : inArray(clientOfRow, ids));
  return (
    directory.install.db
      .select({ usd: sql<number>`total(${spend.usd})` })
      .from(spend)
      .where(which)
      .get()?.usd ?? 0
  );
}

export async function nowPage(visit: Visit): Promise<Page> {
  const { directory, words } = visit;
  const found = await surveyWaiting(directory, visit.clients);
  const waiting = visit.clients.filter(({ id }) => found.values.get(id));
  const from = Math.max(
    0,
    waiting.findIndex(({ id }) => id === visit.param('from')),
  );
  const cards: Card[] = [
    ...waiting.slice(from, from + CLIENTS_WITH_CARDS).flatMap(({ id }) => clientCards(visit, visit.client(id))),
    ...(from ? [] : installCards(visit)),
  ];
  const later = waiting.slice(from + CLIENTS_WITH_CARDS);
  const [shown, pager] = paged(visit, cards, CARDS);
  const today = localDate(directory.clock.now(), directory.settings.install.timezone);
  const stopped = pauses(directory.install);
  const paused = visit.clients.filter(({ id }) => pauseIn(stopped, id)).map(({ name }) => name);
  const calm = cards.length + later.length + from + found.unread + found.broken.length === 0;
  const body = html`${stats(
    [words.waiting, `${cards.length}${later.length || from || found.unread ? '+' : ''}`],
    [words.clients, html`<a href="${href('clients')}">${visit.clients.length}</a>`],
    [words.spentToday, money(spentSince(visit, today))],
    [words.spentMonth, money(spentSince(visit, `${today.slice(0, 7)}-01`))],
  )}${paused.length > 0 && html`<p class="notice warn">${words.paused(clip(paused.join(', '), 300))}</p>`}
    ${gaps(visit, found)}${shown.map((card) => cardView(visit, card))}${pager}
    ${later[0] && html`<div class="pager"><a class="button" href="${here(visit, { from: later[0].id, page: undefined })}">${words.moreWaiting(later.length)}</a></div>`}
    ${calm && html`<section class="panel calm"><h2>${words.nothingWaits}</h2>${muted(words.whatWaitsHere)}</section>`}`;
  return { title: words.now, body };
}

export async function clientsPage(visit: Visit): Promise<Page> {
  const { directory, words } = visit;
  const wanted = visit.param('q').trim().toLowerCase();
  const matching = visit.clients.filter(({ id, name }) => `${id} ${name}`.toLowerCase().includes(wanted));
  const [shown, pager] = paged(visit, matching, CLIENTS);
  const found = await surveyFigures(directory, shown);
  const lines = shown.map(({ id, name, timezone }) => {
    const client = directory.client(id);
    if (!client) {
      const where = shardWording[directory.settings.install.language].where(directory.placement.of(id));
      return [html`${name} ${muted(where)}`, '—', '—', '—'];
    }
    const month = localDate(directory.clock.now(), timezone).slice(0, 7);
    const days = [...(found.values.get(id) ?? [])].flatMap(([day, figures]) =>
      day.startsWith(month) ? [figures] : [],
    );
    const total = (key: 'usd' | 'failed') => days.reduce((sum, day) => sum + day[key], 0);
    const known = found.values.has(id) || found.unread + found.broken.length === 0;
    const fill = memoryFill(client);
    return [
      html`<a href="${href('client', { client: id })}"><strong>${name}</strong></a>`,
      known ? money(total('usd')) : '—',
      total('failed')
        ? html`<a href="${href('runs', { client: id, state: 'failed' })}">${badge(count(total('failed')), 'bad')}</a>`
        : known
          ? 0
          : '—',
      fill >= 0.8 ? badge(percent(fill), 'warn') : percent(fill),
    ];
  });
  const search = html`<form class="filter" role="search" action="${href('clients')}"><input type="search" name="q" value="${visit.param('q')}" aria-label="${words.findClient}" placeholder="${words.findClient}"><button>${words.find}</button></form>`;
  const heads = [words.client, words.spentMonth, words.failedMonth, words.memoryFill];
  const body = html`${visit.clients.length > CLIENTS && search}${gaps(visit, found)}
    <section class="panel">${lines.length ? table(heads, lines) : muted(words.none)}</section>${pager}`;
  return { title: words.clients, body };
}
