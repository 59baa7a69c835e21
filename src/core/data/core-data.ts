import type { FeatureData } from './feature-data.ts';

export const coreData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
