import type { FeatureData } from '../../core/data/feature-data.ts';
import { expireRows } from '../../core/data/retain.ts';

const UNUSED = "'memory@' || hash NOT IN (SELECT value FROM runs, json_each(runs.used) WHERE value LIKE 'memory@%')";

export const memoryData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: {
    // Memory itself never expires, only the record of what a prompt held.
    snapshots: (night, before) => expireRows(night, 'memory_versions', `at < ? AND ${UNUSED}`, before),
  },
  eraseClient: 'none',
};
