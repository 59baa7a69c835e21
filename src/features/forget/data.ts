import type { FeatureData } from '../../core/data/feature-data.ts';

export const forgetData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
