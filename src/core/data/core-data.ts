import type { FeatureData } from './feature-data.ts';

export const coreData: FeatureData = {
  forget: async () => (await import('./core-forget.ts')).forget,
  retain: 'none',
  eraseClient: 'none',
};
