import type { Feature } from '../../core/feature.ts';
import { modelTools } from './ask-models.ts';
import { delegateTools } from './delegate.ts';
import { taskHooks } from './tasks.ts';

export const subagentsFeature: Feature = {
  name: 'subagents',
  ...delegateTools,
  tools: [...(delegateTools.tools ?? []), ...modelTools],
  on: taskHooks,
};
