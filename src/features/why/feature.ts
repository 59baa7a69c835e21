import type { Feature } from '../../core/feature.ts';

export const whyFeature: Feature = {
  name: 'why',
  data: 'none',
};
