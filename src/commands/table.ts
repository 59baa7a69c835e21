import { commandWording } from '../base/wording/commands.ts';
import type { Language } from '../base/wording/language.ts';
import { raiseClientCap } from '../budget/raise.ts';
import { takeOver } from '../schedules/takeover.ts';
import { approvalsCommand, decisionCommand, pressDecision, pressRevoke } from './approvals.ts';
import type { Command, Handler, PressContext } from './command.ts';
import { compress, pressStop, startAfresh, stop } from './conversation.ts';
import { forgetCommand } from './forget.ts';
import { memoryCommand } from './memory.ts';
import { modelCommand } from './model.ts';
import { pressProposal } from './proposals.ts';
import { rateCommand } from './rate.ts';
import { recallCommand } from './recall.ts';
import { pressShareNote, rememberCommand } from './remember.ts';
import { pressSkill, skillsCommand } from './skills/index.ts';
import { pressChoice, toolsCommand } from './tools.ts';
import { usageCommand } from './usage.ts';

const schedules = () => import('./schedules.ts');

/** The commands that act within one client. `/help`, `/client` and `/whoami` come before routing: the gateway has them. */
export const commands = new Map<string, Command>([
  ['remember', rememberCommand],
  ['memory', memoryCommand],
  ['recall', recallCommand],
  ['forget', forgetCommand],
  ['files', { guests: true, run: async (context) => (await import('./files.ts')).runFiles(context) }],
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
  ['digest', { run: async (context) => (await import('./digest.ts')).runDigest(context) }],
  ['skills', skillsCommand],
  ['approvals', approvalsCommand],
  ['approve', decisionCommand('approve')],
  ['reject', decisionCommand('reject')],
  ['rate', rateCommand],
  ['why', { guests: true, run: async (context) => (await import('./why.ts')).runWhy(context) }],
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
  ['restore-file', async (context) => (await import('./files.ts')).pressRestore(context)],
  ['revoke', pressRevoke],
  ['stop', pressStop],
]);

export const commandMenu = (language: Language): { name: string; description: string }[] =>
  Object.entries(commandWording[language].about).map(([name, description]) => ({ name, description }));
