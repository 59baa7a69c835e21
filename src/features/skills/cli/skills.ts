import { runChatCommand } from '../../../cli/chat-command.ts';
import type { Invocation } from '../../../core/cli/command.ts';

export const run = (invocation: Invocation) => runChatCommand('skills', invocation);
