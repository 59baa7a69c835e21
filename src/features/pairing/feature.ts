import type { Feature } from '../../core/feature.ts';
import { HOUR } from '../../core/util/clock.ts';
import { pairingDecision, startPairing, waitingPairings } from './pairing.ts';

export const pairingFeature: Feature = {
  name: 'pairing',
  installDecisions: [pairingDecision],
  // A code belongs to no client, and expires by itself.
  data: { forget: 'none', retain: 'none', eraseClient: 'none' },
  on: { strangerWrote: startPairing },
  // Listing the codes also drops those that have expired.
  periodic: [{ everyMs: HOUR, run: ({ app }) => waitingPairings(app) }],
};
