import type { CliCommand } from '../../core/cli/command.ts';
import type { Feature } from '../../core/feature.ts';
import { HOUR } from '../../core/util/clock.ts';
import {
  createInvite,
  pairingDecision,
  pairingsRequest,
  pairRequest,
  startPairing,
  waitingPairings,
} from './pairing.ts';

const pairCommand: CliCommand = {
  name: 'pair',
  usage: '[CODE] [--role ROLE] [--client ID]',
  help: {
    en: [
      'Let in someone who got a pairing code, or list who waits',
      'ROLE is operator, member, approver or guest. All but operator need --client; --client alone means member.',
    ],
    zh: [
      '批准持有配对码的人，或列出正在等待的人',
      'ROLE 可以是 operator、member、approver 或 guest。除 operator 外都需要 --client；只给 --client 即为 member。',
    ],
  },
  load: () => import('./cli.ts'),
};

export const pairingFeature: Feature = {
  name: 'pairing',
  cli: [pairCommand],
  requests: [pairRequest, pairingsRequest],
  installDecisions: [pairingDecision],
  // A code belongs to no client, and expires by itself.
  data: { forget: 'none', retain: 'none', eraseClient: 'none' },
  on: { inviteOperator: createInvite, strangerWrote: startPairing },
  // Listing the codes also drops those that have expired.
  periodic: [{ everyMs: HOUR, run: ({ app }) => waitingPairings(app) }],
};
