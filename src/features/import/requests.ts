import { z } from 'zod';
import { defineRequest, requireClient } from '../../core/cli/request.ts';
import { IMPORT_AUDIENCES, importMessages } from './history/store.ts';

const importedMessage = z.object({
  id: z.string(),
  thread: z.string(),
  at: z.int(),
  speaker: z.string(),
  text: z.string(),
  link: z.string().nullable(),
});

export const importHistoryRequest = defineRequest({
  name: 'importHistory',
  input: z.object({ client: z.string(), audience: z.enum(IMPORT_AUDIENCES), messages: z.array(importedMessage) }),
  run: ({ app }, { client, audience, messages }) => importMessages(requireClient(app, client), audience, messages),
});

export const importBatchRequest = defineRequest({
  name: 'importBatch',
  input: z.looseObject({ client: z.string() }),
  gatewayOnly: true,
  async run({ app }, input) {
    const [{ batch }, { writeBatch }] = await Promise.all([import('./items.ts'), import('./write.ts')]);
    return writeBatch(app, requireClient(app, input.client), batch.parse(input));
  },
});

/** Adds what was imported to the search index. */
export const indexRequest = defineRequest({
  name: 'index',
  input: z.object({ client: z.string() }),
  run: ({ app, search }, { client }) => search.catchUp(requireClient(app, client)),
});
