import type { FeatureData } from '../../core/data/feature-data.ts';

export const filesData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
