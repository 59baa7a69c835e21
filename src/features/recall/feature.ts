import type { Feature } from '../../core/feature.ts';
import { readChannelTool } from './read-channel.ts';
import { recallTool } from './tool.ts';

export const recallFeature: Feature = {
  name: 'recall',
  data: 'none',
  tools: [recallTool, readChannelTool],
};
