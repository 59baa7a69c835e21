import type { FeatureData } from '../../core/data/feature-data.ts';

export const learningData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
