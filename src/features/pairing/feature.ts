import type { Feature } from '../../core/feature.ts';
import { HOUR } from '../../core/util/clock.ts';
import { startPairing, waitingPairings } from './pairing.ts';

export const pairingFeature: Feature = {
  name: 'pairing',
  on: { strangerWrote: startPairing },
  // Listing the codes also drops those that have expired.
  periodic: [{ everyMs: HOUR, run: ({ app }) => waitingPairings(app) }],
};
