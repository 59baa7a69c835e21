import { z } from 'zod';
import { visibleAudiences } from '../base/audience.ts';
import { UserError } from '../base/errors.ts';
import { askAside } from '../budget/helper.ts';
import { askProvider, besides, describeAnswer, stillHeld } from '../memory/providers/read.ts';
import { describeHit, recall } from '../memory/recall.ts';
import { type HistoryRow, latestAsked } from '../store/history.ts';
import { recalled } from '../store/trace.ts';
import { defineTool, type ToolContext } from './tool.ts';

const HITS = 10;
const HITS_TO_SUMMARISE = 25;
const AROUND = 4;

const TASK =
  'Answer the query from these search hits alone, in its language. Say who said what and when, and cite hits as #id. Say so if they do not answer it.';

async function summarised(context: ToolContext, query: string, rows: HistoryRow[]): Promise<string | undefined> {
  const { client, conversation, runId, signal } = context;
  const input = `Query: ${query}\n\n${rows.map((row) => describeHit(client, row, query, 1500)).join('\n')}`;
  const question = { purpose: 'recall', conversation: conversation.id, run: runId, task: TASK, input, signal };
  return (await askAside(context, { ...question, answer: z.object({ summary: z.string().min(1) }) }))?.summary;
}

export const recallTool = defineTool({
  name: 'recall',
  description: 'Search past conversations and archived notes by words and meaning. Understands speakers and dates.',
  input: z.object({
    query: z.string().default(''),
    around: z.number().int().optional().describe("a hit's number, to read it with its surroundings"),
    summarise: z.boolean().optional(),
  }),
  policy: 'auto',
  effect: 'reads',
  repeatsHistory: true,
  async run({ query, around, summarise }, context) {
    const { client, search, scope, conversation } = context;
    const result = (rows: HistoryRow[], text: string) => ({
      text,
      untrusted: rows.some(({ untrusted }) => untrusted),
      used: rows.map(recalled),
    });
    if (around !== undefined) {
      const rows = search.surroundings(client, around, visibleAudiences(scope), AROUND);
      if (rows.length === 0) throw new UserError(`There is no hit #${around}.`);
      return result(
        rows,
        rows.map((row) => describeHit(client, row, query, row.id === around ? 8000 : 1000)).join('\n'),
      );
    }
    // The question itself would be its own best hit.
    const asked = latestAsked(client, conversation, 1);
    const limit = summarise ? HITS_TO_SUMMARISE : HITS;
    const [rows, answer] = await Promise.all([
      recall(client, search, scope, query, { limit, excludeIds: asked.map(({ id }) => id) }),
      askProvider(context, scope, query),
    ]);
    const summary = summarise && rows.length ? await summarised(context, query, rows) : undefined;
    const hits = summary ? rows : rows.slice(0, HITS);
    const own = summary ? [summary] : hits.map((row) => describeHit(client, row, query, 500));
    const external = describeAnswer(besides(stillHeld(client, answer), [...asked, ...hits]));
    const lines = [
      ...(summarise && !summary && rows.length ? ['No summary could be made. The hits:'] : []),
      ...own,
      ...external,
      ...(own.length + external.length ? [] : ['Nothing found.']),
      ...(answer.failed ? ['External memory did not answer, and may hold more.'] : []),
    ];
    return { ...result(hits, lines.join('\n')), ...(external.length > 0 && { untrusted: true }) };
  },
});
