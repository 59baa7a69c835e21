import type { Feature } from '../../core/feature.ts';
import { modelTools } from './ask-models.ts';
import { subagentsData } from './data.ts';
import { delegateTools } from './delegate.ts';
import { specialistsSection } from './specialists.ts';
import { taskHooks } from './tasks.ts';

export const subagentsFeature: Feature = {
  name: 'subagents',
  data: subagentsData,
  ...delegateTools,
  tools: [...(delegateTools.tools ?? []), ...modelTools],
  on: taskHooks,
  promptSections: [specialistsSection],
};
