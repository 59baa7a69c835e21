import type { Feature } from '../../core/feature.ts';
import { mediaTools } from './tools.ts';
import { transcribeFile } from './transcribe.ts';

export const mediaFeature: Feature = {
  name: 'media',
  variables: ['YOUTUBE_PROXY'],
  data: 'none',
  ...mediaTools(),
  on: { transcribe: transcribeFile },
};
