// Runs a chat command for the CLI, and prints its Markdown reply.

import type { Invocation } from '../core/cli/command.ts';
import { flaggedClient } from '../core/cli/settings.ts';
import { prepareHome } from '../core/clients/home.ts';
import { readEnvironment } from '../core/config/environment.ts';
import { UserError } from '../core/util/errors.ts';
import { coloured, type Paint, plain, renderMarkdown } from '../platforms/terminal/markdown.ts';
import { type Call, callOwner, withOwner } from './owner.ts';

/** Hints name the chat command. A code block is a quotation, so it stays as it is. */
export function forTerminal(markdown: string, client: string | undefined, paint: Paint): string {
  const flag = client ? ` --client ${client}` : '';
  const hinted = markdown.replace(/^(`{3,})[\s\S]*?^\1|`!((?:skills|schedules)\b[^`\n]*)`/gm, (found, fence, rest) =>
    fence ? found : `\`steward ${rest}${flag}\``,
  );
  return renderMarkdown(hinted, paint).lines.join('\n');
}

/** For a `skills` command that prints for itself. */
export function onSkills<T>(
  invocation: Invocation,
  use: (call: Call, request: { client?: string; args: string }) => Promise<T>,
): Promise<T> {
  const { home, operands } = invocation;
  prepareHome(home);
  const client = flaggedClient(invocation);
  const request = { client, args: operands.join(' ') };
  return withOwner(home, readEnvironment(home, process.env), (call) => use(call, request)).catch((error) => {
    throw error instanceof UserError ? new UserError(forTerminal(error.message, client, plain)) : error;
  });
}

export async function runChatCommand(
  name: 'skills' | 'testSkill' | 'schedules',
  invocation: Invocation,
): Promise<number | undefined> {
  const { home, operands } = invocation;
  prepareHome(home);
  const client = flaggedClient(invocation);
  const request = { client, args: operands.join(' '), cwd: process.cwd() };
  const result = await callOwner(home, readEnvironment(home, process.env), name, request).catch((error) => {
    throw error instanceof UserError ? new UserError(forTerminal(error.message, client, plain)) : error;
  });
  const { passed, report: reply } = typeof result === 'string' ? { passed: true, report: result } : result;
  const paint = process.stdout.isTTY && process.stdout.hasColors() && !process.env.NO_COLOR ? coloured : plain;
  // Not `print`, which would remove the styles. Rendering has removed every other control character.
  if (reply) process.stdout.write(`${forTerminal(reply, client, paint)}\n`);
  return passed ? undefined : 1;
}
