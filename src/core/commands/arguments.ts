// What each chat command takes. Arguments are checked here before a command runs, so that none is ever ignored.

import { commandMessages } from '../messages/commands.ts';
import type { Language } from '../messages/language.ts';
import { clip, escapeMarkdown, firstWord } from '../util/text.ts';

/**
 * By command, then by subcommand; '' is the command with none. Each word stands for one argument, and one with `…`
 * for all the rest, which the command must then use or refuse itself.
 */
export const USAGE: Record<string, Record<string, string>> = {
  help: { '': '[COMMAND…]' },
  start: { '': '[COMMAND…]' },
  whoami: { '': '' },
  dashboard: { '': '' },
  client: { '': '[NAME…]', new: '[shared] NAME…', setup: '[TEXT…]' },
  pause: { '': '[all|CLIENT…]' },
  resume: { '': '[all|CLIENT…]' },
  statement: { '': '[YYYY-MM|last]' },
  usage: { '': '', all: '' },
  remember: { '': 'TEXT…' },
  recall: { '': 'WORDS…' },
  forget: { '': 'WORDS…' },
  memory: {
    '': '',
    show: '',
    edit: 'ID TEXT…',
    remove: 'ID',
    archive: '[WORDS…]',
    log: '',
    undo: '[NUMBER]',
    me: '[TEXT…]',
    share: 'ID',
    carry: 'ID|TEXT…',
  },
  files: { '': '[PATH…]', restore: 'PATH… [NUMBER]', share: 'PATH…' },
  compress: { '': '' },
  model: { '': '[default|MODEL…]' },
  tools: { '': '' },
  digest: { '': '' },
  schedules: {
    '': '',
    list: '',
    ...each('show history pause resume run dry-run stop delete secret', 'ID…'),
    edit: 'ID FIELD VALUE…',
  },
  skills: {
    '': '[NAME…]',
    ...each('list help staged verify curate', ''),
    ...each('show cases test', 'NAME…'),
    ...each('stats history update', '[NAME…]'),
    ...each('search hub', 'WORDS…'),
    ...each('pin unpin restore', 'NAME'),
    ...each('trial defer', 'ID'),
    ...each('promote reject', 'ID [WHY…]'),
    learn: '[HINT…]',
    edit: 'ID TEXT…',
    patch: 'ID…',
    pr: 'ID [REPOSITORY]',
    evolve: 'NAME… [stop]',
    diff: 'NAME [VERSION] [VERSION]',
    rollback: 'NAME [VERSION] [WHY…]',
    archive: 'NAME [WHY…]',
    at: 'DATE [NAME]',
    install: 'NAME|SOURCE… [NAME]',
  },
  approvals: { '': '[ID]', list: '', show: 'ID', revoke: 'ID' },
  approve: { '': 'ID' },
  reject: { '': 'ID [WHY…]' },
  rate: { '': 'up|down|clear' },
  why: { '': '' },
  new: { '': '' },
  stop: { '': '' },
};

function each(subcommands: string, usage: string): Record<string, string> {
  return Object.fromEntries(subcommands.split(' ').map((name) => [name, usage]));
}

/** For these, "help" is a word like any other. `skills` has a help of its own. */
const TAKES_HELP_AS_TEXT = new Set(['remember', 'recall', 'forget', 'skills', 'help', 'start']);

const wordsIn = (text: string): string[] => text.split(/\s+/).filter(Boolean);
const formsOf = (name: string) => new Map(Object.entries(Object.hasOwn(USAGE, name) ? (USAGE[name] ?? {}) : {}));

export const asksForHelp = (args: string): boolean => /^(-{0,2}help|-h|\?|帮助)$/i.test(args.normalize('NFKC').trim());

/** How to write the command, or one of its subcommands. */
export function usageOf(name: string, mark: string, language: Language, subcommand?: string): string {
  const lines = [...formsOf(name)]
    .filter(([verb]) => !subcommand || verb === subcommand)
    .map(([verb, usage]) => `\`${wordsIn(`${mark}${name} ${verb} ${usage.replaceAll('…', '')}`).join(' ')}\``);
  return commandMessages[language].usage(lines.join(' · '));
}

/** Names what a command cannot use, and says what it takes. */
export const refusal = (name: string, unused: string, mark: string, language: Language, subcommand?: string): string =>
  `${commandMessages[language].cannotUse(`${mark}${name}`, escapeMarkdown(clip(unused, 80)))} ${usageOf(name, mark, language, subcommand)}`;

/** What was written beyond the arguments that the command takes. */
export function surplusOf(name: string, args: string): { surplus: string; subcommand?: string } {
  const forms = formsOf(name);
  const [verb, rest] = firstWord(args);
  const subcommand = verb && forms.has(verb) ? verb : undefined;
  const usage = forms.get(subcommand ?? '');
  if (usage === undefined || usage.includes('…')) return { surplus: '' };
  const given = wordsIn(subcommand ? rest : args);
  return { surplus: given.slice(wordsIn(usage).length).join(' '), subcommand };
}

/** The reply to give in place of running the command, if its arguments call for one. */
export function checkArguments(name: string, args: string, mark: string, language: Language): string | undefined {
  if (asksForHelp(args) && !TAKES_HELP_AS_TEXT.has(name)) return usageOf(name, mark, language);
  const { surplus, subcommand } = surplusOf(name, args);
  return surplus ? refusal(name, surplus, mark, language, subcommand) : undefined;
}
