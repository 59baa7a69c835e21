// Arguments are checked against a command's usage before it runs, so that none is ever ignored.

import { commandMessages } from '../messages/commands.ts';
import type { Language } from '../messages/language.ts';
import { clip, escapeMarkdown, firstWord } from '../util/text.ts';
import type { Command, Usage } from './command.ts';

type Syntax = Pick<Command, 'name' | 'usage' | 'takesHelpAsText'>;

/** For subcommands that take the same arguments, as in `sameUsage('pin unpin', 'NAME')`. */
export const sameUsage = (subcommands: string, usage: string): Usage =>
  Object.fromEntries(subcommands.split(' ').map((name) => [name, usage]));

const wordsIn = (text: string): string[] => text.split(/\s+/).filter(Boolean);
const formsOf = ({ usage = { '': '' } }: Syntax) => new Map(Object.entries(usage));

export const asksForHelp = (args: string): boolean => /^(-{0,2}help|-h|\?|帮助)$/i.test(args.normalize('NFKC').trim());

/** How to write the command, or one of its subcommands. */
export function usageOf(command: Syntax, mark: string, language: Language, subcommand?: string): string {
  const lines = [...formsOf(command)]
    .filter(([verb]) => !subcommand || verb === subcommand)
    .map(([verb, usage]) => `\`${wordsIn(`${mark}${command.name} ${verb} ${usage.replaceAll('…', '')}`).join(' ')}\``);
  return commandMessages[language].usage(lines.join(' · '));
}

/** The reply for arguments that a command cannot use, followed by its usage. */
export function describeBadArguments(
  command: Syntax,
  unused: string,
  mark: string,
  language: Language,
  verb?: string,
): string {
  const problem = commandMessages[language].cannotUse(`${mark}${command.name}`, escapeMarkdown(clip(unused, 80)));
  return `${problem} ${usageOf(command, mark, language, verb)}`;
}

/** What was written beyond the arguments that the command takes. */
export function findExtraArguments(command: Syntax, args: string): { surplus: string; subcommand?: string } {
  const forms = formsOf(command);
  const [verb, rest] = firstWord(args);
  const subcommand = verb && forms.has(verb) ? verb : undefined;
  const usage = forms.get(subcommand ?? '');
  if (usage === undefined || usage.includes('…')) return { surplus: '' };
  const given = wordsIn(subcommand ? rest : args);
  return { surplus: given.slice(wordsIn(usage).length).join(' '), subcommand };
}

/** The reply to give in place of running the command, if its arguments call for one. */
export function checkArguments(command: Syntax, args: string, mark: string, language: Language): string | undefined {
  if (asksForHelp(args) && !command.takesHelpAsText) return usageOf(command, mark, language);
  const { surplus, subcommand } = findExtraArguments(command, args);
  return surplus ? describeBadArguments(command, surplus, mark, language, subcommand) : undefined;
}
