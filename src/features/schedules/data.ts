import type { FeatureData } from '../../core/data/feature-data.ts';
import { expireRows } from '../../core/data/retain.ts';

export const schedulesData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: {
    scheduledRuns: (night, before) =>
      expireRows(night, 'firings', "ended_at < ? AND state NOT IN ('queued', 'running')", before),
  },
  eraseClient: 'none',
};
