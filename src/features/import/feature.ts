import type { Feature } from '../../core/feature.ts';

export const importFeature: Feature = {
  name: 'import',
  // Its table holds only hashes. What it imports belongs to history, memory and skills.
  data: { forget: 'none', retain: 'none', eraseClient: 'none' },
};
