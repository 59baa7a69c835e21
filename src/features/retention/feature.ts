import type { Feature } from '../../core/feature.ts';
import { SECOND } from '../../core/util/clock.ts';
import { scheduleRetention } from './nightly.ts';

export const retentionFeature: Feature = {
  name: 'retention',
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
