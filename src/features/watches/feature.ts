import type { Feature } from '../../core/feature.ts';

export const watchesFeature: Feature = {
  name: 'watches',
};
