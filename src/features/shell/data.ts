import type { FeatureData } from '../../core/data/feature-data.ts';

export const shellData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: { busy: 'SELECT conversation FROM background_commands' },
  eraseClient: 'none',
  settle: async (client) => (await import('./mounts.ts')).settleLeftovers(client),
};
