import type { FeatureData } from '../../core/data/feature-data.ts';
import { sendSoon } from './spaces.ts';

export const memoryProvidersData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: { historyExpired: sendSoon },
  eraseClient: {
    external: async (app, client, force) => (await import('./erase-client.ts')).eraseAtProvider(app, client, force),
  },
};
