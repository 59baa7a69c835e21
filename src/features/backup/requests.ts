import { z } from 'zod';
import { defineRequest } from '../../core/cli/request.ts';
import { queueUndoneErasures } from '../forget/index.ts';

const unpacked = z.object({ id: z.string(), folder: z.string() });

export const importClientRequest = defineRequest({
  name: 'importClient',
  input: unpacked,
  gatewayOnly: true,
  run: async ({ app }, input) => (await import('./import-client.ts')).importClient(app, input),
});

export const restoreClientRequest = defineRequest({
  name: 'restoreClient',
  input: unpacked,
  async run({ app }, input) {
    const oldCopy = (await import('./restore-database.ts')).restoreClient(app, input);
    // Before the worker can start anything from the old rows.
    queueUndoneErasures(app.client(input.id));
    return oldCopy;
  },
});

export const repeatErasuresRequest = defineRequest({
  name: 'repeatErasures',
  input: z.object({ client: z.string().optional(), backedUpAt: z.number().optional() }),
  run: async ({ app, search }, input) => (await import('./repeat-erasures.ts')).repeatErasures(app, search, input),
});
