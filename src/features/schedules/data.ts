import type { FeatureData } from '../../core/data/feature-data.ts';

export const schedulesData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: 'none',
  eraseClient: 'none',
};
