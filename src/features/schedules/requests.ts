import { chatInput } from '../../core/cli/chat-command.ts';
import { defineRequest, requireClient, TERMINAL_OPERATOR } from '../../core/cli/request.ts';
import { TERMINAL } from '../../core/util/ids.ts';

export const schedulesRequest = defineRequest({
  name: 'schedules',
  input: chatInput,
  async run({ app, contextFor }, { client = '', args }) {
    const { runSchedules } = await import('./command.ts');
    const scope = { audience: `private:${TERMINAL}`, clientFacing: false } as const;
    return runSchedules({ ...contextFor(requireClient(app, client)), by: TERMINAL_OPERATOR, scope }, args) ?? '';
  },
});
