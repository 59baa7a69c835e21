import type { FeatureData } from '../../core/data/feature-data.ts';

export const subagentsData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: 'none',
  eraseClient: 'none',
};
