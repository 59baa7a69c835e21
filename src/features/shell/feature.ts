import type { Feature } from '../../core/feature.ts';
import { checkBackground, stopBackground } from './background.ts';
import { backgroundIn } from './background-rows.ts';
import { shellData } from './data.ts';
import { shellTools } from './tools.ts';

export const shellFeature = (): Feature => ({
  name: 'shell',
  data: shellData,
  ...shellTools(),
  jobs: [{ kind: 'command', run: ({ client }, id) => checkBackground(client, id) }],
  on: {
    backgroundWork: backgroundIn,
    stopping: stopBackground,
  },
});
