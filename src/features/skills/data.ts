import type { FeatureData } from '../../core/data/feature-data.ts';

export const skillsData: FeatureData = { forget: 'none', retain: 'none', eraseClient: 'none' };
