#!/usr/bin/env node
import { print, tell } from '../core/cli/command.ts';
import { languageOf } from '../core/cli/language.ts';
import { resolveHome } from '../core/clients/home.ts';
import { type CliMessages, cliMessages } from '../core/messages/cli.ts';
import { codeOf, messageOf, UserError } from '../core/util/errors.ts';
import { packageVersion } from '../core/util/files.ts';
import { redact } from '../core/util/secrets.ts';
import { type Command, commandHelp, overview, parseCommand, UsageError } from './arguments.ts';

// The usage line is also the grammar. Each command's description is `help` in the CLI's wording.
const COMMANDS: Command[] = [
  { name: 'start', usage: '[--shard NAME]', load: () => import('./commands/start.ts') },
  { name: 'chat', usage: '[--client ID]', load: () => import('./commands/chat.ts') },
  {
    name: 'init',
    usage:
      '[--language en|zh] [--timezone ZONE] [--operator PLATFORM:ID] [--provider NAME] [--provider-key KEY] ' +
      '[--anthropic-key KEY] [--anthropic-workspace ID] [--slack-bot-token TOKEN] ' +
      '[--slack-app-token TOKEN] [--slack-signing-secret SECRET] [--telegram-token TOKEN]',
    load: () => import('./commands/init.ts'),
  },
  { name: 'pair', usage: '[CODE] [--role ROLE] [--client ID]', load: () => import('../features/pairing/cli.ts') },
  { name: 'dashboard', usage: '', load: () => import('../features/dashboard/cli.ts') },
  { name: 'doctor', usage: '[--live] [--json]', load: () => import('./commands/doctor.ts') },
  { name: 'audit', usage: '[--client ID] [--json]', load: () => import('../features/audit/cli.ts') },
  {
    name: 'history import',
    usage: 'FILE --client ID [--audience team|shared] [--timezone ZONE] [--date-order dmy|mdy]',
    load: () => import('../features/import/history/cli.ts'),
  },
  {
    name: 'import',
    usage: 'KIND [SOURCE] --client ID [--dry-run] [--channels NAMES] [--owner PLATFORM:ID] [--agent ID]',
    load: () => import('../features/import/cli.ts'),
  },
  {
    name: 'recall',
    usage: '--client ID [--limit N] [--json] [QUERY…]',
    load: () => import('../features/recall/cli.ts'),
  },
  { name: 'skills check', usage: 'DIR [--json]', load: () => import('../features/skills/cli/check.ts') },
  {
    name: 'skills search',
    usage: '[--dir DIR] [--client ID] [--limit N] [--json] [QUERY…]',
    load: () => import('../features/skills/cli/search.ts'),
  },
  { name: 'skills test', usage: 'NAME [--client ID]', load: () => import('../features/learning/cli/test.ts') },
  { name: 'skills evolve', usage: 'NAME… [--client ID]', load: () => import('../features/learning/cli/evolve.ts') },
  { name: 'skills patch', usage: 'CANDIDATE [--client ID]', load: () => import('../features/skills/cli/patch.ts') },
  // The first match wins, so this follows the longer names.
  { name: 'skills', usage: '[WORDS…] [--client ID]', load: () => import('../features/skills/cli/skills.ts') },
  { name: 'mcp login', usage: 'NAME --client ID', load: () => import('../features/mcp/cli-login.ts') },
  { name: 'mcp logout', usage: 'NAME --client ID', load: () => import('../features/mcp/cli-logout.ts') },
  {
    name: 'schedules next',
    usage: 'CRON… [--timezone ZONE] [--from ISO] [--count N]',
    load: () => import('../features/schedules/cli-next.ts'),
  },
  { name: 'schedules', usage: '[WORDS…] --client ID', load: () => import('../features/schedules/cli.ts') },
  { name: 'pause', usage: '[--client ID]', load: () => import('./commands/pause.ts') },
  { name: 'resume', usage: '[--client ID]', load: () => import('./commands/resume.ts') },
  { name: 'statement', usage: '[MONTH] [--client ID] [--out FILE]', load: () => import('./commands/statement.ts') },
  { name: 'backup', usage: 'FILE', load: () => import('../features/backup/cli/backup.ts') },
  {
    name: 'restore',
    usage: 'FILE [--check] [--client ID] [--force]',
    load: () => import('../features/backup/cli/restore.ts'),
  },
  { name: 'client export', usage: 'ID FILE', load: () => import('../features/backup/cli/client-export.ts') },
  { name: 'client import', usage: 'FILE', load: () => import('../features/backup/cli/client-import.ts') },
  { name: 'client erase', usage: 'ID [--yes] [--force]', load: () => import('../features/retention/cli-erase.ts') },
  {
    name: 'slack manifest',
    usage: '[--name NAME] [--url URL]',
    load: () => import('../platforms/slack/cli-manifest.ts'),
  },
];

const HELP = ['--help', '-h', 'help'];
const USAGE_STATUS = 2;

function unknownCommand(words: string[], say: CliMessages): UsageError {
  const [first = ''] = words;
  if (first.startsWith('-')) return new UsageError(say.unknownFlag(first, 'steward'));
  const group = COMMANDS.filter(({ name }) => name.startsWith(`${first} `));
  const known = (group.length > 0 ? group : COMMANDS).map(({ name }) => name);
  return new UsageError(say.unknownCommand(group.length > 0 ? words.slice(0, 2).join(' ') : first, known));
}

async function main(args: string[]): Promise<number | undefined> {
  if (args[0] === '--version' || args[0] === '-v') {
    print(packageVersion());
    return;
  }
  const home = resolveHome(process.env);
  const language = languageOf(home);
  const say = cliMessages[language];
  const words = HELP.includes(args[0] ?? '--help') ? [...args.slice(1), '--help'] : args;
  const command = COMMANDS.find(({ name }) => name.split(' ').every((word, index) => words[index] === word));
  if (!command) {
    const listed = COMMANDS.filter(({ name }) => words[0] === '--help' || name.startsWith(`${words[0]} `));
    if (listed.length === 0 || !words.some((word) => HELP.includes(word))) throw unknownCommand(words, say);
    print(overview(listed, say));
    return;
  }
  const { help, operands, flags } = parseCommand(command, words.slice(command.name.split(' ').length), say);
  if (help) return void print(commandHelp(command, say));
  await (await import('./network.ts')).setUpNetwork(home);
  const [{ loadFeatures }, { Features }, { systemClock }, { createLog }] = await Promise.all([
    import('./features.ts'),
    import('../core/feature.ts'),
    import('../core/util/clock.ts'),
    import('../core/util/log.ts'),
  ]);
  const features = new Features(await loadFeatures(home, { clock: systemClock, log: createLog('error') }));
  return (await command.load()).run({ home, language, say, features, operands, flags });
}

function report(error: unknown): number {
  // A system error, such as a folder that cannot be written, names its own cause and file.
  const explained = error instanceof UserError || (error instanceof Error && 'syscall' in error);
  tell(redact(!explained && error instanceof Error && error.stack ? error.stack : messageOf(error)));
  return error instanceof UsageError ? USAGE_STATUS : 1;
}

// A reader such as `head` may leave early. Losing stderr's reader is no reason to stop a bot.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? undefined : report(error)));
process.stderr.on('error', () => {});

process.exitCode = await main(process.argv.slice(2)).catch(report);
// SDKs leave idle connections and timers behind, so exit outright, once the pipes have taken everything.
for (const output of [process.stdout, process.stderr]) await new Promise((written) => output.write('', written));
process.exit();
