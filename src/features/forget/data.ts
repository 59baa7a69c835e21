import type { FeatureData } from '../../core/data/feature-data.ts';
import { logClientErased } from './log.ts';

/** The erasure log holds no words. It must outlast retention and the client, so that a restore can repeat erasures. */
export const forgetData: FeatureData = {
  forget: 'none',
  retain: 'none',
  eraseClient: { beforeRemoval: (app, id) => logClientErased(app.home, app.stableIdOf(id), app.clock.now()) },
};
