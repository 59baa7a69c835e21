import type { FeatureData } from '../../core/data/feature-data.ts';
import { logClientErased } from './log.ts';

/** Its log holds no words, and must outlast retention and the client, so that a restore can repeat each erasure. */
export const forgetData: FeatureData = {
  forget: 'none',
  retain: 'none',
  eraseClient: { beforeRemoval: (app, id) => logClientErased(app.home, app.stableIdOf(id), app.clock.now()) },
};
