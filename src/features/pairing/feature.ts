import type { Feature } from '../../core/feature.ts';
import { HOUR } from '../../core/util/clock.ts';
import { pairingCli } from './cli-commands.ts';
import { invite, pairingDecision, startPairing, waitingPairings } from './pairing.ts';
import { pairingsRequest, pairRequest } from './requests.ts';

export const pairingFeature: Feature = {
  name: 'pairing',
  cli: pairingCli,
  requests: [pairRequest, pairingsRequest],
  installDecisions: [pairingDecision],
  // A code belongs to no client, and expires by itself.
  data: { forget: 'none', retain: 'none', eraseClient: 'none' },
  on: {
    inviteOperator: invite,
    strangerWrote: startPairing,
  },
  // Listing the codes also drops those that have expired.
  periodic: [{ everyMs: HOUR, run: ({ app }) => waitingPairings(app) }],
};
