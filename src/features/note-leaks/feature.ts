import type { Feature } from '../../core/feature.ts';

export const noteLeaksFeature: Feature = {
  name: 'note-leaks',
};
