import type { Feature } from '../../core/feature.ts';

/** Each loaded extension is a feature of its own. This one holds what they share. */
export const extensionsFeature: Feature = {
  name: 'extensions',
  data: { forget: async () => (await import('./storage.ts')).forgetEntries, retain: 'none', eraseClient: 'none' },
};
