import { forgetCommand } from '../../features/forget/command.ts';
import { rateCommand } from '../../features/learning/commands/rate.ts';
import { memoryCommand } from '../../features/memory/command.ts';
import { pressShareNote, rememberCommand } from '../../features/memory/remember-command.ts';
import { recallCommand } from '../../features/recall/command.ts';
import { takeOver } from '../../features/schedules/takeover.ts';
import { pressSkill, skillsCommand } from '../../features/skills/commands/register.ts';
import { raiseClientCap } from '../budget/raise.ts';
import { commandMessages } from '../messages/commands.ts';
import type { Language } from '../messages/language.ts';
import { approvalsCommand, decisionCommand, pressDecision, pressRevoke } from './approvals.ts';
import type { Command, Handler, PressContext } from './command.ts';
import { compress, pressStop, startAfresh, stop } from './conversation.ts';
import { modelCommand } from './model.ts';
import { pressProposal } from './proposals.ts';
import { pressChoice, toolsCommand } from './tools.ts';
import { usageCommand } from './usage.ts';

const schedules = () => import('../../features/schedules/command.ts');

/** The commands that act within one client. `/help`, `/client` and `/whoami` come before routing: the gateway has them. */
export const commands = new Map<string, Command>([
  ['remember', rememberCommand],
  ['memory', memoryCommand],
  ['recall', recallCommand],
  ['forget', forgetCommand],
  [
    'files',
    { guests: true, run: async (context) => (await import('../../features/files/command.ts')).runFiles(context) },
  ],
  ['compress', compress],
  ['model', modelCommand],
  ['tools', toolsCommand],
  [
    'schedules',
    {
      run: async (context) =>
        (await schedules()).runSchedules(
          { ...context, by: context.event.sender, place: context.event.place },
          context.event.args,
        ),
    },
  ],
  ['digest', { run: async (context) => (await import('../../features/github/digest-command.ts')).runDigest(context) }],
  ['skills', skillsCommand],
  ['approvals', approvalsCommand],
  ['approve', decisionCommand('approve')],
  ['reject', decisionCommand('reject')],
  ['rate', rateCommand],
  ['why', { guests: true, run: async (context) => (await import('../../features/why/command.ts')).runWhy(context) }],
  ['new', startAfresh],
  ['stop', stop],
  ['usage', usageCommand],
]);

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

export const commandMenu = (language: Language): { name: string; description: string }[] =>
  Object.entries(commandMessages[language].about).map(([name, description]) => ({ name, description }));
