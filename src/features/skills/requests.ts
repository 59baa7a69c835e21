import type { ChatInput } from '../../core/cli/chat-command.ts';
import { chatInput } from '../../core/cli/chat-command.ts';
import type { Owner } from '../../core/cli/request.ts';
import { defineRequest, requireClient, TERMINAL_OPERATOR } from '../../core/cli/request.ts';
import { ingressMessages } from '../../core/messages/ingress.ts';
import { UserError } from '../../core/util/errors.ts';
import type { SkillsContext } from './commands/context.ts';

/** A CLI command works on the shared library, and with `--client` on that client's too. */
export function skillsContextOf({ app, contextFor }: Owner, { client: id, cwd }: ChatInput): SkillsContext {
  const client = id ? requireClient(app, id) : app.anyClient();
  if (!client) throw new UserError(ingressMessages[app.settings.install.language].noClients);
  const libraries = [...(id ? [client.library] : []), client.library.parent];
  return { ...contextFor(client), by: TERMINAL_OPERATOR, libraries, places: [], cwd };
}

export const skillsRequest = defineRequest({
  name: 'skills',
  input: chatInput,
  run: async (owner, input) =>
    (await (await import('./commands/run.ts')).runSkills(skillsContextOf(owner, input), input.args)) ?? '',
});

export const patchSkillRequest = defineRequest({
  name: 'patchSkill',
  input: chatInput,
  run: async (owner, input) =>
    (await import('./commands/export.ts')).patchOf(skillsContextOf(owner, input), input.args).text,
});
