// Checks for trouble that the team may not have noticed: failed runs, stuck messages and old cards.
import { and, count, eq, gt, isNotNull, lt, ne, type SQL } from 'drizzle-orm';
import type { SQLiteTable } from 'drizzle-orm/sqlite-core';
import { connectedPlatforms } from '../../core/chat/platforms.ts';
import type { App } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { approvals, outbox, runs } from '../../core/store/client-schema.ts';
import type { Store } from '../../core/store/database.ts';
import { DAY, HOUR } from '../../core/util/clock.ts';
import { TERMINAL } from '../../core/util/ids.ts';
import type { Report } from './findings.ts';

const MIN_FAILURES = 3;
const FAILING_SHARE = 0.1;

const countRows = ({ db }: Store, table: SQLiteTable, ...which: SQL[]): number =>
  db
    .select({ count: count() })
    .from(table)
    .where(and(...which))
    .get()?.count ?? 0;

function checkOutbox(report: Report, store: Store, subject: string): void {
  const old = lt(outbox.changedAt, store.clock.now() - HOUR);
  const failing = [isNotNull(outbox.dueAt), gt(outbox.failures, 0), ne(outbox.channel, TERMINAL)];
  const stuck = countRows(store, outbox, ...failing, old);
  if (stuck) report.add('problem', subject, 'undelivered', stuck);
}

export function checkInstallHealth(report: Report, { settings, env, features, install, source }: App): void {
  // The terminal's user is an operator, so none is needed until a platform is connected.
  const connected = connectedPlatforms({ features }, env).length > 0;
  if (settings.install.operators.length === 0)
    report.add(connected ? 'problem' : 'advice', 'steward.yaml', 'noOperator');
  // An edit with a mistake leaves the last good version in force, so someone who was removed may still have access.
  for (const { file, line, message } of source.problems())
    report.add('problem', `${file}:${line}`, 'badSettings', message);
  checkOutbox(report, install, 'steward.db');
}

export function checkClientActivity(report: Report, client: Client): void {
  const now = client.clock.now();
  const recent = gt(runs.startedAt, now - 7 * DAY);
  const [all, failed] = [countRows(client, runs, recent), countRows(client, runs, recent, eq(runs.state, 'failed'))];
  report.count(all);
  const often = failed >= MIN_FAILURES && failed >= all * FAILING_SHARE;
  if (failed) report.add(often ? 'problem' : 'advice', client.id, 'failedRuns', failed, all);
  const waiting = countRows(client, approvals, eq(approvals.state, 'pending'), lt(approvals.askedAt, now - DAY));
  if (waiting) report.add('problem', client.id, 'waitingCards', waiting);
  checkOutbox(report, client, client.id);
}
