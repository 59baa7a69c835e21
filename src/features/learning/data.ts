import type { FeatureData } from '../../core/data/feature-data.ts';
import { deleteRows } from '../../core/data/retain.ts';

export const learningData: FeatureData = {
  forget: async () => (await import('./cases/erase.ts')).forget,
  retain: {
    runsExpired(client, runs) {
      deleteRows(client, 'feedback', 'run', runs);
      deleteRows(client, 'skill_uses', 'task', runs);
    },
    cases: async ({ client }, before) => (await import('./cases/erase.ts')).dropCases(client, before),
  },
  eraseClient: 'none',
};
