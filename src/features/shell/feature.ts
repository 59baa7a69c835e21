import type { Feature } from '../../core/feature.ts';
import { checkBackground, stopBackground } from './background.ts';
import { shellTools } from './tools.ts';

export const shellFeature = (): Feature => ({
  name: 'shell',
  ...shellTools(),
  jobs: [{ kind: 'command', run: ({ client }, id) => checkBackground(client, id) }],
  on: { stopping: stopBackground },
});
