import type { Feature } from '../../core/feature.ts';
import { hooksRoute } from './route.ts';
import { webhookSource } from './source.ts';
import { webhookTool } from './tool.ts';

export const webhooksFeature: Feature = {
  name: 'webhooks',
  data: 'none',
  tools: [webhookTool],
  scheduleSources: [webhookSource],
  routes: [hooksRoute],
};
