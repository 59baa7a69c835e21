import type { Feature } from '../../core/feature.ts';

export const importFeature: Feature = {
  name: 'import',
};
