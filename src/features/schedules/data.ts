import type { FeatureData } from '../../core/data/feature-data.ts';

export const schedulesData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
