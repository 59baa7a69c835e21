import { z } from 'zod';
import { TEAM_SCOPE } from '../../core/chat/audience.ts';
import { defineRequest, requireClient } from '../../core/cli/request.ts';
import type { HistoryRow } from '../../core/store/history.ts';
import { publicId } from '../../core/store/history.ts';
import { recall } from './recall.ts';

export const MAX_HITS = 1000;
export type Hit = ReturnType<typeof hitOf>;

function hitOf(row: HistoryRow) {
  const { text, speaker, at, thread, channel, kind, link } = row;
  return { id: publicId(row), text, speaker, at: new Date(at).toISOString(), thread, channel, kind, link };
}

export const recallRequest = defineRequest({
  name: 'recall',
  input: z.object({ client: z.string(), query: z.string(), limit: z.int().min(1).max(MAX_HITS) }),
  run: async ({ app, search }, { client, query, limit }) =>
    (await recall(requireClient(app, client), search, TEAM_SCOPE, query, { limit, wait: true })).map(hitOf),
});
