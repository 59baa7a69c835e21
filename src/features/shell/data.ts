import type { FeatureData } from '../../core/data/feature-data.ts';
import { allBackground } from './background-rows.ts';

export const shellData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: { busy: 'SELECT conversation FROM background_commands' },
  eraseClient: { busy: (client) => allBackground(client).map(({ conversation }) => conversation) },
  settle: async (client) => (await import('./mounts.ts')).recoverAfterCrash(client),
};
