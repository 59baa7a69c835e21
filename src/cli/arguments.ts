// Parses a command's arguments by its `usage` string, and formats the help.

import { parseArgs } from 'node:util';
import type { CliCommand, Invocation } from '../core/cli/command.ts';
import { type CliMessages, cliMessages } from '../core/messages/cli.ts';
import type { Language } from '../core/messages/language.ts';
import { UserError } from '../core/util/errors.ts';

export class UsageError extends UserError {}

const PART = /(\[?)(?:--([a-z-]+)(?: ([^\s[\]-][^\s\]]*))?|([A-Z]+…?))\]?/g;
const WIDTH = 100;

const partsOf = (usage: string) =>
  [...usage.matchAll(PART)].map(([text, bracket, flag, value]) => ({ text, optional: !!bracket, flag, value }));

export function parseCommand(
  { name, usage }: CliCommand,
  args: string[],
  messages: CliMessages,
): Pick<Invocation, 'operands' | 'flags'> & { help: boolean } {
  const parts = partsOf(usage);
  const options = Object.fromEntries(
    parts.flatMap(({ flag, value }) => (flag ? [[flag, { type: value ? 'string' : 'boolean' } as const]] : [])),
  );
  const { tokens, positionals: operands } = parseArgs({ args, options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === 'option');
  const flags: Invocation['flags'] = {};
  if (given.some(({ rawName }) => rawName === '--help' || rawName === '-h')) return { help: true, operands, flags };

  for (const { name: flag, rawName, value, inlineValue } of given) {
    const part = parts.find((candidate) => candidate.flag === flag);
    if (!part) throw new UsageError(messages.unknownFlag(rawName, `steward ${name}`));
    if (flag in flags) throw new UsageError(messages.repeatedFlag(rawName));
    if (!part.value && value !== undefined) throw new UsageError(messages.takesNoValue(rawName));
    if (part.value && (!value?.trim() || (!inlineValue && value.startsWith('--')))) {
      throw new UsageError(messages.needsValue(rawName, part.value));
    }
    flags[flag] = value ?? '';
  }
  const expected = parts.filter(({ flag }) => !flag);
  const extra = expected.at(-1)?.text.includes('…') ? undefined : operands[expected.length];
  if (extra !== undefined) throw new UsageError(messages.unexpectedOperand(extra, `steward ${name}`));
  const absent = [...expected.slice(operands.length), ...parts.filter(({ flag }) => flag && !(flag in flags))];
  const missing = absent.find(({ optional }) => !optional);
  if (missing) throw new UsageError(messages.missingArgument(missing.text, `steward ${name}`));
  return { help: false, operands, flags };
}

export function commandHelp({ name, usage, help }: CliCommand, language: Language): string {
  const lines: string[] = [];
  let line = `steward ${name}`;
  for (const { text } of partsOf(usage)) {
    if (line.length + text.length >= WIDTH) {
      lines.push(line);
      line = '   ';
    }
    line += ` ${text}`;
  }
  return [...lines, line, '', ...help[language]].join('\n');
}

export function overview(commands: CliCommand[], language: Language): string {
  const messages = cliMessages[language];
  const width = Math.max(...commands.map(({ name }) => name.length));
  const rows = commands.map(({ name, help }) => `  steward ${name.padEnd(width)}  ${help[language][0]}`);
  return [messages.about, '', ...rows, '', messages.moreHelp].join('\n');
}
