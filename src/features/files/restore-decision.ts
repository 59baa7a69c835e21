import type { Role } from '../../core/chat/inbox.ts';
import { roleInChannel } from '../../core/clients/roles.ts';
import type { DecisionKind } from '../../core/decisions/kind.ts';
import { fileMessages } from './messages.ts';

/** The Restore button. The presser's role decides which audiences' versions are searched. */
export const restoreDecision: DecisionKind<{ role?: Role }> = {
  verbs: ['restore-file'],
  load: ({ client, by }) => ({ role: roleInChannel(client, by) }),
  mayDecide: ({ client }, { role }) => role !== undefined || fileMessages[client.settings.language].versions.ownOnly,
  resolve: async (press, { role = 'guest' }) => (await import('./command.ts')).pressRestore(press, role),
};
