import { eq } from 'drizzle-orm';
import type { FeatureData } from '../../core/data/feature-data.ts';
import { expireRows } from '../../core/data/retain.ts';
import { firings } from './tables.ts';

export const schedulesData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: {
    scheduledRuns: (night, before) =>
      expireRows(night, 'firings', "ended_at < ? AND state NOT IN ('queued', 'running')", before),
  },
  eraseClient: 'none',
  dueAt({ db }, { brief }) {
    if (!brief?.firing) return undefined;
    return db.select().from(firings).where(eq(firings.id, brief.firing)).get()?.dueAt ?? Number.POSITIVE_INFINITY;
  },
};
