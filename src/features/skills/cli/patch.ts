import { withChatInput } from '../../../core/cli/chat-command.ts';
import type { Invocation } from '../../../core/cli/command.ts';
import { patchSkillRequest } from '../requests.ts';

// Not `print`, which would remove carriage returns. A patch holds no other control character but tabs and newlines.
export const run = (invocation: Invocation) =>
  withChatInput(invocation, async (call, request) => void process.stdout.write(await call(patchSkillRequest, request)));
