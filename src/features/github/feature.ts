import type { Feature } from '../../core/feature.ts';
import { digestSource } from './digest-source.ts';
import { githubTools } from './tools.ts';

export const githubFeature: Feature = {
  name: 'github',
  data: 'none',
  scheduleSources: [digestSource],
  ...githubTools,
};
