import { z } from 'zod';
import { ROLES } from '../../core/chat/inbox.ts';
import { defineRequest } from '../../core/cli/request.ts';
import { pair, waitingPairings } from './pairing.ts';

export const pairRequest = defineRequest({
  name: 'pair',
  input: z.object({ code: z.string(), role: z.enum(ROLES), client: z.string().optional() }),
  gatewayOnly: true,
  run: ({ app }, { code, role, client }) => pair(app, code, role, client, 'steward pair'),
});

export const pairingsRequest = defineRequest({
  name: 'pairings',
  input: z.object({}),
  run: ({ app }) => waitingPairings(app),
});
