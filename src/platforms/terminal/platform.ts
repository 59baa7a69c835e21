import type { PlatformDefinition } from '../../core/chat/platform-definition.ts';
import { localId, TERMINAL } from '../../core/util/ids.ts';
import { createTerminalAdapter } from './adapter.ts';

export const terminalPlatform = {
  id: 'terminal',
  name: 'Terminal',
  env: { credentials: [], isSetUp: () => true },
  capabilities: { threads: 'none', outsiders: 'unlisted', privateReplies: 'dm', backfill: false, commandPrefix: '/' },
  parseId: (text) =>
    text.toLowerCase() === localId(TERMINAL)
      ? localId(TERMINAL)
      : { fix: `The terminal's only address is ${TERMINAL}.` },
  isPerson: () => true,
  create: async (_env, host) => createTerminalAdapter(host),
  doctor: async () => [],
} satisfies PlatformDefinition;
