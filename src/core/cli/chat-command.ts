// For a CLI command that does what a chat command does, and answers in Markdown.

import { z } from 'zod';
import { prepareHome } from '../clients/home.ts';
import { UserError } from '../util/errors.ts';
import type { Invocation } from './command.ts';
import type { ControlRequest, SendRequest } from './request.ts';
import { flaggedClient } from './settings.ts';

export const chatInput = z.object({ client: z.string().optional(), args: z.string(), cwd: z.string().optional() });
export type ChatInput = z.infer<typeof chatInput>;

/** Like `runChatCommand`, for a command that prints its own output. */
export function withChatInput<T>(
  invocation: Invocation,
  use: (call: SendRequest, input: ChatInput) => Promise<T>,
): Promise<T> {
  const { home, operands, withOwner, render } = invocation;
  prepareHome(home);
  const client = flaggedClient(invocation);
  return withOwner((call) => use(call, { client, args: operands.join(' ') })).catch((error) => {
    throw error instanceof UserError ? new UserError(render(error.message, { client })) : error;
  });
}

/** Prints the reply. A report that has not passed makes the exit status 1. */
export const runChatCommand = (
  invocation: Invocation,
  request: ControlRequest<ChatInput, Promise<string | { passed: boolean; report: string }>>,
): Promise<number | undefined> =>
  withChatInput(invocation, async (call, input) => {
    const result = await call(request, { ...input, cwd: process.cwd() });
    const { passed, report } = typeof result === 'string' ? { passed: true, report: result } : result;
    const colour = process.stdout.isTTY && process.stdout.hasColors() && !process.env.NO_COLOR;
    // Not `print`, which would remove the styles. Rendering has removed every other control character.
    if (report) process.stdout.write(`${invocation.render(report, { client: input.client, colour })}\n`);
    return passed ? undefined : 1;
  });
