// What /metrics serves. It opens no client's database, so a scrape costs the same however long the bot has run.
import { timingSafeEqual } from 'node:crypto';
import { and, eq, sql } from 'drizzle-orm';
import { clientOfRow, isNotLease } from '../../core/budget/spend-rows.ts';
import type { App } from '../../core/clients/app.ts';
import { textResponse } from '../../core/http/route.ts';
import { spend } from '../../core/store/install-schema.ts';
import { localDate, SECOND } from '../../core/util/clock.ts';
import type { Health } from '../../core/util/health.ts';
import { sha256 } from '../../core/util/ids.ts';
import { type Family, formatMetrics, type Metric, type Sample } from './prometheus.ts';
import type { Telemetry } from './telemetry.ts';

interface Sources {
  app: App;
  telemetry: Telemetry;
  health: Record<string, Health>;
}

/** A model's name may hold a provider that is named after a client. */
const IDENTIFYING_LABELS = ['client', 'model'];

function gauge(name: string, help: string, value: number | Sample[]): Family {
  return { name, type: 'gauge', help, samples: typeof value === 'number' ? [[{}, value]] : value };
}

function spendToday({ install, settings, clock }: App): Family {
  const day = localDate(clock.now(), settings.install.timezone);
  const rows = install.db
    .select({ client: clientOfRow, usd: sql<number>`total(${spend.usd})` })
    .from(spend)
    .where(and(eq(spend.day, day), isNotLease))
    .groupBy(clientOfRow)
    .all();
  const samples = rows.map(({ client, usd }): Sample => [{ client }, usd]);
  return gauge('steward_spend_today_usd', "US dollars spent today, in the install's time zone.", samples);
}

function families({ app, telemetry, health }: Sources, named: boolean): Family[] {
  const familyOf = (type: Family['type']) => (name: string, help: string, metric: Metric) => ({
    name: `steward_${name}`,
    type,
    help,
    samples: metric.samples(named ? [] : IDENTIFYING_LABELS),
  });
  const [counter, histogram] = [familyOf('counter'), familyOf('histogram')];
  const parts = Object.entries(health).map(([part, { ok }]): Sample => [{ part }, Number(ok)]);
  const { user, system } = process.cpuUsage();
  return [
    gauge('steward_healthy', 'Whether each part of /healthz works.', parts),
    gauge('steward_clients', 'Configured clients.', app.settings.clients.size),
    gauge('steward_runs_working', 'Runs at work now.', telemetry.activeRuns),
    counter('runs_total', 'Runs that ended or parked.', telemetry.runs),
    histogram('run_duration_seconds', 'Time at work until a run ended or parked.', telemetry.runSeconds),
    counter('model_calls_total', 'Tries to call a model.', telemetry.modelCalls),
    histogram('model_call_duration_seconds', 'Time of the model calls that answered.', telemetry.modelSeconds),
    counter('model_tokens_total', 'Tokens of the model calls that answered.', telemetry.tokens),
    counter('tool_calls_total', 'Tool calls that ran.', telemetry.toolCalls),
    histogram('tool_call_duration_seconds', 'Time of tool calls.', telemetry.toolSeconds),
    ...(named ? [spendToday(app)] : []),
    gauge('process_resident_memory_bytes', 'Resident memory.', process.memoryUsage.rss()),
    gauge('process_start_time_seconds', 'When the process started.', Math.round(performance.timeOrigin / SECOND)),
    { ...gauge('process_cpu_seconds_total', 'User and system CPU time.', (user + system) / 1e6), type: 'counter' },
  ];
}

/** Without STEWARD_METRICS_TOKEN, serves anonymous totals to anyone. With it, requires the token and adds labels. */
export function metricsResponse(sources: Sources, authorization: string): Response {
  const token = sources.app.env.STEWARD_METRICS_TOKEN?.trim();
  const given = /^Bearer +(.+)$/i.exec(authorization)?.[1] ?? '';
  if (token && !timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token))))
    return textResponse(401, undefined, { 'www-authenticate': 'Bearer' });
  const body = formatMetrics(families(sources, Boolean(token)));
  return textResponse(200, body, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' });
}
