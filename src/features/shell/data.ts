import type { FeatureData } from '../../core/data/feature-data.ts';

export const shellData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
