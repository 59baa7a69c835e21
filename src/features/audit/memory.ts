import { and, count, gt } from 'drizzle-orm';
import type { Client } from '../../core/clients/client.ts';
import { conversations } from '../../core/store/client-schema.ts';
import { DAY } from '../../core/util/clock.ts';
import {
  allAudiences,
  overflowOf,
  profileFiles,
  readEntries,
  STATE_CHARS,
  sizeOf,
  snapshotFile,
  stateFile,
} from '../memory/index.ts';
import type { Report } from './findings.ts';

const MAX_USEFUL_BUDGET = 20_000;

export function checkMemoryBudgets(report: Report, client: Client): void {
  const { snapshot_chars, profile_chars } = client.settings.memory;
  if (snapshot_chars > MAX_USEFUL_BUDGET) report.add('advice', client.id, 'noThreshold', snapshot_chars);
  for (const audience of allAudiences(client)) {
    const budgets = [
      [snapshotFile(client, audience), snapshot_chars],
      [stateFile(client, audience), STATE_CHARS],
      ...profileFiles(client, audience).map((file) => [file, profile_chars] as const),
    ] as const;
    for (const [file, budget] of budgets) {
      const entries = readEntries(client, file);
      if (entries.length === 0) continue;
      report.count();
      const left = overflowOf(entries, budget).length;
      if (left) report.add('problem', file, 'overBudget', sizeOf(entries), budget, left);
      // Skip private memory, which only its owner can correct.
      const stale = audience.startsWith('private:') ? [] : entries.filter(({ meta }) => meta.stale);
      if (stale.length) report.add('advice', file, 'staleFacts', stale.map(({ id }) => id).join(', '));
    }
  }
}

export function checkReviews(report: Report, client: Client): void {
  const failed = client.db
    .select({ count: count() })
    .from(conversations)
    .where(and(gt(conversations.reviewFailures, 0), gt(conversations.activeAt, client.clock.now() - 7 * DAY)))
    .get();
  if (failed?.count) report.add('problem', client.id, 'unreviewed', failed.count);
}
