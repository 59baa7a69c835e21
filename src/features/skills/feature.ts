import type { Feature } from '../../core/feature.ts';
import { candidateDecision } from './candidate-decision.ts';
import { skillsCommand } from './commands/register.ts';
import { skillsData } from './data.ts';
import { skillIndex } from './listing.ts';
import { recoverLibraries } from './live-folders.ts';
import { skillTools } from './tools.ts';

export const skillsFeature: Feature = {
  name: 'skills',
  decisions: [candidateDecision],
  commands: [skillsCommand],
  data: skillsData,
  tools: skillTools,
  start: ({ app, log }) => recoverLibraries(app, log),
  promptSections: [
    {
      layer: 'knowledge',
      order: 20,
      render: ({ client, conversation }) => ({
        'Skills (call load_skill before using one)': skillIndex(client, conversation),
      }),
    },
  ],
};
