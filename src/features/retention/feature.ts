import type { Feature } from '../../core/feature.ts';

export const retentionFeature: Feature = {
  name: 'retention',
  data: 'none',
  jobs: [
    {
      kind: 'retain',
      dependsOnAge: true,
      lowPriority: true,
      run: async ({ client, search }, _, signal) => (await import('./retain.ts')).retain(client, search, signal),
    },
  ],
};
