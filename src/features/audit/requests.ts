import { z } from 'zod';
import { defineRequest, requireClient } from '../../core/cli/request.ts';

export const auditRequest = defineRequest({
  name: 'audit',
  input: z.object({ client: z.string().optional() }),
  run: async ({ app }, { client }) => (await import('./audit.ts')).audit(app, client && requireClient(app, client).id),
});
