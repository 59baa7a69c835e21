import type { FeatureData } from '../../core/data/feature-data.ts';
import { sendSoon } from './spaces.ts';

export const memoryProvidersData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: { historyExpired: sendSoon },
  eraseClient: 'none',
};
