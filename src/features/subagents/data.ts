import type { FeatureData } from '../../core/data/feature-data.ts';

export const subagentsData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: { busy: 'SELECT parent FROM tasks UNION SELECT child FROM tasks WHERE child IS NOT NULL' },
  eraseClient: 'none',
};
