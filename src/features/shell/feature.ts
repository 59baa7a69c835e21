import type { Feature } from '../../core/feature.ts';
import { allBackground, backgroundIn, checkBackground, stopBackground } from './background.ts';
import { recoverAfterCrash } from './mounts.ts';
import { shellTools } from './tools.ts';

export const shellFeature = (): Feature => ({
  name: 'shell',
  data: {
    forget: async () => (await import('./forget.ts')).forget,
    retain: { busy: 'SELECT conversation FROM background_commands' },
    eraseClient: { busy: (client) => allBackground(client).map(({ conversation }) => conversation) },
    settle: recoverAfterCrash,
  },
  ...shellTools(),
  jobs: [{ kind: 'command', run: ({ client }, id) => checkBackground(client, id) }],
  on: { backgroundWork: backgroundIn, stopping: stopBackground },
});
