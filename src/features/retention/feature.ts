import type { Feature } from '../../core/feature.ts';
import { SECOND } from '../../core/util/clock.ts';
import { retentionCli } from './cli-commands.ts';
import { scheduleRetention } from './nightly.ts';
import { eraseClientRequest } from './requests.ts';

export const retentionFeature: Feature = {
  name: 'retention',
  cli: retentionCli,
  requests: [eraseClientRequest],
  data: 'none',
  periodic: [
    {
      everyMs: 30 * SECOND,
      firstAfterMs: 10 * SECOND,
      run: ({ app, log, closing }) => closing.aborted || scheduleRetention(app, log),
    },
  ],
  jobs: [
    {
      kind: 'retain',
      dependsOnAge: true,
      lowPriority: true,
      run: async ({ client, search }, _, signal) => (await import('./retain.ts')).retain(client, search, signal),
    },
  ],
};
