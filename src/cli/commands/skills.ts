import { runChatCommand } from '../chat-command.ts';
import type { Invocation } from '../command.ts';

export const run = (invocation: Invocation) => runChatCommand('skills', invocation);
