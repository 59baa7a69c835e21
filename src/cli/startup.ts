// What `start` and `chat` both do to run the bot in this process.
import fs from 'node:fs';
import path from 'node:path';
import { canAsk, type Invocation } from '../core/cli/command.ts';
import { type Environment, readEnvironment } from '../core/config/environment.ts';
import type { CliMessages } from '../core/messages/cli.ts';
import { UserError } from '../core/util/errors.ts';
import { createLog, type Log } from '../core/util/log.ts';
import type { ChatOptions } from '../platforms/terminal/conversation.ts';

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

export const canChat = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

export async function environmentWithKey(invocation: Invocation): Promise<Environment> {
  const { home, messages } = invocation;
  const found = readEnvironment(home, process.env);
  if (found.ANTHROPIC_API_KEY) return found;
  const { needsAnthropicKey } = await import('./models.ts');
  const { inspectSettings } = await import('../core/cli/settings.ts');
  const { settings, problems } = inspectSettings(invocation);
  // A file with a mistake reads as the defaults here. Starting the bot reports it, or runs on its last good version.
  if (problems.some(({ file }) => file === 'steward.yaml') || !needsAnthropicKey(home, settings)) return found;
  if (canAsk()) {
    const { askFor, MODEL } = await import('./credentials.ts');
    await askFor(invocation, MODEL);
  }
  const env = readEnvironment(home, process.env);
  if (!env.ANTHROPIC_API_KEY) throw new UserError(`${messages.noModelKey.detail} ${messages.noModelKey.fix}`);
  return env;
}

export function logLevel(env: Environment, messages: CliMessages, defaultLevel = 'info'): string {
  const level = env.STEWARD_LOG?.toLowerCase() || defaultLevel;
  if (!LEVELS.includes(level)) throw new UserError(messages.notOneOf('STEWARD_LOG', level, LEVELS));
  return level;
}

/** While a chat uses the terminal, the log goes to chat.log, which is overwritten each time. */
export function chatLog(home: string, level: string): Log {
  const file = fs.openSync(path.join(home, 'chat.log'), 'w', 0o600);
  return createLog(level, { write: (line) => void fs.writeSync(file, line) });
}

/** Resolves with the exit status. */
export async function openChat(options: ChatOptions): Promise<number> {
  if (canChat()) {
    const { chatAtTerminal } = await import('../platforms/terminal/interactive.ts');
    return (await chatAtTerminal(options)) ? 0 : 1;
  }
  const { chatByPipe } = await import('../platforms/terminal/piped.ts');
  const { inputLines } = await import('../core/cli/input.ts');
  return (await chatByPipe(options, inputLines(process.stdin), process)) ? 0 : 1;
}
