import type { FeatureData } from '../../core/data/feature-data.ts';

export const subagentsData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
