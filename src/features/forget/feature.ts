import type { Feature } from '../../core/feature.ts';
import { finishErasure } from './jobs.ts';

export const forgetFeature: Feature = {
  name: 'forget',
  jobs: [{ kind: 'erase', run: ({ client, search }, id, signal) => finishErasure(client, search, id, signal) }],
};
