import { z } from 'zod';
import { defineRequest } from '../../core/cli/request.ts';

export const eraseClientRequest = defineRequest({
  name: 'eraseClient',
  input: z.object({ id: z.string(), force: z.boolean().optional() }),
  gatewayOnly: true,
  async run({ app, search, alone, contextFor }, { id, force }) {
    const client = app.client(id);
    return (await import('./erase-client.ts'))
      .eraseClient(app, id, !alone, force, client && contextFor(client).toolbox)
      .finally(() => search.clearCaches());
  },
});
