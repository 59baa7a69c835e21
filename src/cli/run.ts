// Finds the command that the arguments name, and runs it.

import { type CliCommand, type Invocation, print } from '../core/cli/command.ts';
import { languageOf } from '../core/cli/language.ts';
import { resolveHome } from '../core/clients/home.ts';
import { Features } from '../core/feature.ts';
import { type CliMessages, cliMessages } from '../core/messages/cli.ts';
import { systemClock } from '../core/util/clock.ts';
import { createLog } from '../core/util/log.ts';
import { coloured, plain, renderMarkdown } from '../platforms/terminal/markdown.ts';
import { commandHelp, overview, parseCommand, UsageError } from './arguments.ts';
import { cliCommands } from './commands/list.ts';
import { loadFeatures } from './features.ts';
import { setUpNetwork } from './network.ts';
import { botIsRunning, withOwner } from './owner.ts';

const HELP = ['--help', '-h', 'help'];

function unknownCommand(commands: CliCommand[], words: string[], messages: CliMessages): UsageError {
  const [first = ''] = words;
  if (first.startsWith('-')) return new UsageError(messages.unknownFlag(first, 'steward'));
  const group = commands.filter(({ name }) => name.startsWith(`${first} `));
  const known = (group.length > 0 ? group : commands).map(({ name }) => name);
  return new UsageError(messages.unknownCommand(group.length > 0 ? words.slice(0, 2).join(' ') : first, known));
}

/** Rewrites `!command` hints as `steward command`, except inside code blocks. */
function renderer(commands: CliCommand[]): Invocation['render'] {
  const mirrorsChat = (name: string) => commands.some((command) => command.mirrorsChat && command.name === name);
  return (markdown, { client, colour } = {}) => {
    const flag = client ? ` --client ${client}` : '';
    const hinted = markdown.replace(/^(`{3,})[\s\S]*?^\1|`!(\w+)\b([^`\n]*)`/gm, (found, fence, name, rest) =>
      !fence && mirrorsChat(name) ? `\`steward ${name}${rest}${flag}\`` : found,
    );
    return renderMarkdown(hinted, colour ? coloured : plain).lines.join('\n');
  };
}

/** Resolves with the exit status, or nothing for 0. */
export async function runCli(args: string[]): Promise<number | undefined> {
  const home = resolveHome(process.env);
  const language = languageOf(home);
  const messages = cliMessages[language];
  await setUpNetwork(home);
  const features = new Features(await loadFeatures(home, { clock: systemClock, log: createLog('error') }));
  const commands = cliCommands(features);
  const words = HELP.includes(args[0] ?? '--help') ? [...args.slice(1), '--help'] : args;
  const [command] = commands
    .filter(({ name }) => name.split(' ').every((word, index) => words[index] === word))
    .sort((a, b) => b.name.length - a.name.length);
  if (!command) {
    const listed = commands.filter(({ name }) => words[0] === '--help' || name.startsWith(`${words[0]} `));
    if (listed.length === 0 || !words.some((word) => HELP.includes(word)))
      throw unknownCommand(commands, words, messages);
    return void print(overview(listed, language));
  }
  const { help, operands, flags } = parseCommand(command, words.slice(command.name.split(' ').length), messages);
  if (help) return void print(commandHelp(command, language));
  return (await command.load()).run({
    home,
    language,
    messages,
    features,
    operands,
    flags,
    call: (request, input) => withOwner(home, (call) => call(request, input)),
    withOwner: (use) => withOwner(home, use),
    botIsRunning: () => botIsRunning(home),
    render: renderer(commands),
  });
}
