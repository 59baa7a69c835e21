import type { FeatureData } from '../../core/data/feature-data.ts';

export const memoryProvidersData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: 'none',
  eraseClient: 'none',
};
