import type { Feature } from '../../core/feature.ts';
import { messageHooks, messageTools } from './tools.ts';

export const chatFeature: Feature = {
  name: 'chat',
  data: 'none',
  tools: messageTools,
  on: messageHooks,
};
