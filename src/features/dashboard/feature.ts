import type { Feature } from '../../core/feature.ts';

export const dashboardFeature: Feature = {
  name: 'dashboard',
};
