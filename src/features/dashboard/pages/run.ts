import type { Client } from '../../../core/clients/client.ts';
import { argumentsOf } from '../../../core/decisions/approval-card.ts';
import { approvalMessages } from '../../../core/messages/approvals.ts';
import { SECOND } from '../../../core/util/clock.ts';
import { eventsOf } from '../../skills/index.ts';
import { type Moment, type RunRecord, runRecord } from '../../why/index.ts';
import { NotFound, type Page, type RequestContext } from '../context.ts';
import { type Content, type Html, href, html } from '../html.ts';
import { textBlock } from '../markdown.ts';
import { badge, count, dotted, fold, money, muted, paged, panel, rows, safe, said, stats, when } from '../parts.ts';
import { stateBadge } from './runs.ts';

const MOMENTS = 100;

function duration(ms: number): string {
  if (ms < SECOND) return `${Math.round(ms)} ms`;
  const seconds = ms / SECOND;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function momentView(context: RequestContext, client: Client, moment: Moment): Content {
  const { words } = context;
  switch (moment.kind) {
    case 'model': {
      const { model, input, output, cacheRead, cacheWrite, usd } = moment.call;
      const tokens = words.tokensLine(count(input + cacheRead + cacheWrite), count(cacheRead), count(output));
      return html`<strong>${words.modelCall}</strong> <code>${model}</code><small>${dotted(tokens, money(usd))}</small>`;
    }
    case 'tool': {
      const { call, result } = moment;
      const tone = call.state === 'done' ? 'good' : call.state === 'waiting' ? '' : 'bad';
      return html`<strong>${words.tool}</strong> <code>${result && context.sees(result.audience) ? safe(result.speaker) : call.tool}</code> ${badge(words.toolState[call.state], tone)} <span class="muted">${duration(call.ms)}</span>
        ${result && context.sees(result.audience) && fold(html`<span class="muted">${result.untrusted ? words.outsideResult : words.result}</span>`, textBlock(safe(result.text)))}`;
    }
    case 'approval': {
      const { state, tool, decidedBy, reason } = moment.approval;
      const label = approvalMessages[context.language].state[state];
      return html`<strong>${state === 'pending' ? html`<a href="${href('client', { client: client.id })}">${label}</a>` : label}</strong> <code>${tool}</code>
        <small>${dotted(decidedBy && `${decidedBy.name} (${decidedBy.id})`, reason && safe(reason))}</small>
        ${fold(html`<span class="muted">${words.arguments}</span>`, textBlock(safe(argumentsOf(moment.approval))))}`;
    }
    case 'answer':
      return html`<strong>${words.answer}</strong>${context.sees(moment.row.audience) && said(moment.row.text)}`;
    case 'child': {
      const { run, conversation, usd, moments } = moment.record;
      if (!context.reads(conversation)) return words.privateRun;
      return html`<strong><a href="${href('run', { client: client.id, id: run.id })}">${words.origin[run.origin]}</a></strong> ${stateBadge(context, run)} <span class="muted">${money(usd)}</span>
        ${fold(html`<span class="muted">${words.timeline}</span>`, timeline(context, client, moment.record, moments.slice(0, MOMENTS)))}`;
    }
  }
}

function timeline(context: RequestContext, client: Client, { run, request }: RunRecord, moments: Moment[]): Html {
  const asked =
    request &&
    context.sees(request.audience) &&
    html`<li class="asked"><strong>${request.speaker}</strong>${said(request.text)}</li>`;
  const items = moments.map(
    (moment) =>
      html`<li class="${moment.kind}"><span class="offset muted">+${duration(Math.max(0, moment.at - run.startedAt))}</span>${momentView(context, client, moment)}</li>`,
  );
  return html`<ol class="timeline">${asked}${items}</ol>`;
}

const tokensOf = ({ moments }: RunRecord): number =>
  moments.reduce((sum, moment) => {
    if (moment.kind === 'child') return sum + tokensOf(moment.record);
    return moment.kind === 'model'
      ? sum + moment.call.input + moment.call.output + moment.call.cacheRead + moment.call.cacheWrite
      : sum;
  }, 0);

export function runPage(context: RequestContext): Page {
  const { words } = context;
  const client = context.client();
  const record = runRecord(client, context.param('id'));
  if (!record || !context.reads(record.conversation)) throw new NotFound();
  const { run, conversation } = record;
  const [moments, pager] = paged(context, record.moments, MOMENTS);
  const memory = [
    ...record.memory.map(({ hash, lines }) =>
      fold(
        html`${words.snapshot} <code>${hash}</code>`,
        lines ? textBlock(safe(lines.join('\n')) || words.none) : muted(words.erased),
      ),
    ),
    ...record.recalled
      .filter(({ audience }) => context.sees(audience))
      .map((row) => html`<div><small>${dotted(words.recalled, when(row.at, client))}</small>${said(row.text)}</div>`),
  ];
  const skills = record.skills.map(({ name, version }) => {
    const own = eventsOf(client.library, name).some(({ hash }) => hash?.startsWith(version)) ? 1 : undefined;
    return html`<a href="${href('skill', { client: client.id, name, own, version })}">${name}</a><code>${version}</code>`;
  });
  const parent =
    run.parent && html`<a href="${href('run', { client: client.id, id: run.parent })}">${words.parentRun}</a>`;
  const body = html`${stats(
    [words.state, words.runState[run.state]],
    [words.took, run.endedAt ? duration(run.endedAt - run.startedAt) : '—'],
    [words.tokens, count(tokensOf(record))],
    [words.cost, money(record.usd)],
  )}${panel(words.timeline, [muted(dotted(when(run.startedAt, client), words.origin[run.origin], conversation.channel, parent)), timeline(context, client, record, moments), pager])}
    <div class="grid">${panel(words.memoryUsed, rows(memory, words.none))}${panel(words.skillsUsed, rows(skills, words.none))}</div>`;
  return { title: words.run, client, body };
}
