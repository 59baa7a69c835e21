import type { FeatureData } from '../../core/data/feature-data.ts';

export const memoryProvidersData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
