import type { Feature } from '../../core/feature.ts';
import { filesData } from './data.ts';
import { fileTools } from './tools.ts';

export const filesFeature: Feature = {
  name: 'files',
  data: filesData,
  tools: fileTools,
};
