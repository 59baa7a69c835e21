import { openRuns } from '../store/runs.ts';
import { eraseCoreRows } from './erase-install-rows.ts';
import type { FeatureData } from './feature-data.ts';

export const coreData: FeatureData = {
  forget: async () => (await import('./core-forget.ts')).forget,
  retain: {
    busy: `SELECT conversation FROM runs WHERE state IN ('working', 'parked')
      UNION SELECT conversation FROM inbox WHERE conversation IS NOT NULL
      UNION SELECT conversation FROM calls
      UNION SELECT conversation FROM approvals WHERE state = 'pending'`,
    history: async (night, before) => (await import('./core-retain.ts')).dropHistory(night, before),
    transcripts: async (night, before) => (await import('./core-retain.ts')).dropTranscripts(night, before),
    runs: async (night, before) => (await import('./core-retain.ts')).dropRuns(night, before),
  },
  eraseClient: {
    busy: (client) => openRuns(client).map(({ conversation }) => conversation),
    installRows: eraseCoreRows,
  },
};
