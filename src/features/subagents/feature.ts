import type { Feature } from '../../core/feature.ts';
import { modelTools } from './ask-models.ts';
import { delegateTool } from './delegate.ts';
import { specialistFindings, specialistsSection } from './specialists.ts';
import { taskHooks } from './tasks.ts';

export const subagentsFeature: Feature = {
  name: 'subagents',
  data: {
    forget: async () => (await import('./forget.ts')).forget,
    retain: { busy: 'SELECT parent FROM tasks UNION SELECT child FROM tasks WHERE child IS NOT NULL' },
    eraseClient: 'none',
  },
  tools: [delegateTool, ...modelTools],
  toolFindings: specialistFindings,
  on: taskHooks,
  promptSections: [specialistsSection],
};
