import { pressShareNote } from '../../features/memory/remember-command.ts';
import { takeOver } from '../../features/schedules/takeover.ts';
import { pressSkill } from '../../features/skills/commands/register.ts';
import { raiseClientCap } from '../budget/raise.ts';
import { pressDecision, pressRevoke } from './approvals.ts';
import type { Handler, PressContext } from './command.ts';
import { pressStop } from './conversation.ts';
import { pressProposal } from './proposals.ts';
import { pressChoice } from './tools.ts';

const schedules = () => import('../../features/schedules/command.ts');

/** By the verb of a button's action. */
export const presses = new Map<string, Handler<PressContext>>([
  ['approve', pressDecision('approve')],
  ['allow', pressDecision('allow')],
  ['reject', pressDecision('reject')],
  ['reject-why', pressDecision('reject')],
  ['accept', pressProposal(true)],
  ['decline', pressProposal(false)],
  ['skill', pressSkill],
  ['choose', pressChoice],
  ['dry-run', async (context) => (await schedules()).dryRunOfCard(context)],
  ['raise', ({ client, subject, event }) => raiseClientCap(client, subject, event.sender)],
  ['takeover', ({ client, subject, event }) => takeOver(client, subject, event.sender)],
  ['share-note', pressShareNote],
  ['restore-file', async (context) => (await import('../../features/files/command.ts')).pressRestore(context)],
  ['revoke', pressRevoke],
  ['stop', pressStop],
]);
