import type { Feature } from '../../core/feature.ts';
import { questionDecision } from './question-decision.ts';
import { messageHooks, messageTools } from './tools.ts';

export const chatFeature: Feature = {
  name: 'chat',
  decisions: [questionDecision],
  data: 'none',
  tools: messageTools,
  on: messageHooks,
};
