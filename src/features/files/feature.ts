import type { Feature } from '../../core/feature.ts';
import { fileTools } from './tools.ts';

export const filesFeature: Feature = {
  name: 'files',
  tools: fileTools,
};
