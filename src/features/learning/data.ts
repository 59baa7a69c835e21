import type { FeatureData } from '../../core/data/feature-data.ts';

export const learningData: FeatureData = {
  forget: async () => (await import('./forget-cases.ts')).forget,
  retain: 'none',
  eraseClient: 'none',
};
