import type { Feature } from '../../core/feature.ts';
import { githubTools } from './tools.ts';

export const githubFeature: Feature = {
  name: 'github',
  ...githubTools,
};
