import type { FeatureData } from '../../core/data/feature-data.ts';

export const memoryData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
