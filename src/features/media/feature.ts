import type { Feature } from '../../core/feature.ts';
import { mediaTools } from './tools.ts';

export const mediaFeature: Feature = {
  name: 'media',
  variables: ['YOUTUBE_PROXY'],
  data: 'none',
  ...mediaTools(),
  on: { transcribe: async (...args) => (await import('./transcribe.ts')).transcribeFile(...args) },
};
