import type { Feature } from '../../core/feature.ts';
import { forgetCommand } from './command.ts';
import { forgetData } from './data.ts';
import { erasureProposal, finishErasure, queueAllUndoneErasures } from './jobs.ts';

export const forgetFeature: Feature = {
  name: 'forget',
  proposals: [erasureProposal],
  commands: [forgetCommand],
  data: forgetData,
  start: ({ app, log }) => queueAllUndoneErasures(app, log),
  jobs: [{ kind: 'erase', run: ({ client, search }, id, signal) => finishErasure(client, search, id, signal) }],
};
