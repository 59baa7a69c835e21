import type { Feature } from '../../core/feature.ts';
import { forgetCommand } from './command.ts';
import { erasureProposal, finishErasure, queueAllUndoneErasures } from './jobs.ts';
import { logClientErased } from './log.ts';

export const forgetFeature: Feature = {
  name: 'forget',
  proposals: [erasureProposal],
  commands: [forgetCommand],
  // The erasure log holds no words. It must outlast retention and the client, so that a restore can repeat erasures.
  data: {
    forget: 'none',
    retain: 'none',
    eraseClient: { beforeRemoval: (app, id) => logClientErased(app.home, app.stableIdOf(id), app.clock.now()) },
  },
  start: ({ app, log }) => queueAllUndoneErasures(app, log),
  jobs: [{ kind: 'erase', run: ({ client, search }, id, signal) => finishErasure(client, search, id, signal) }],
};
