import { onSkills } from '../../../cli/chat-command.ts';
import type { Invocation } from '../../../core/cli/command.ts';

// Not `print`, which would remove carriage returns. A patch holds no other control character but tabs and newlines.
export const run = (invocation: Invocation) =>
  onSkills(invocation, async (call, request) => void process.stdout.write(await call('patchSkill', request)));
