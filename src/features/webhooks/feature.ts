import type { Feature } from '../../core/feature.ts';
import { hooksRoute } from './route.ts';
import { webhookTool } from './tool.ts';

export const webhooksFeature: Feature = {
  name: 'webhooks',
  tools: [webhookTool],
  routes: [hooksRoute],
};
