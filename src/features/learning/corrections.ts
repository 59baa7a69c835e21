// Turns a person's correction into a regression case, which every later version of the skill is tested on.
import { and, desc, eq, lt } from 'drizzle-orm';
import { z } from 'zod';
import type { ConversationContext } from '../../core/agent/context.ts';
import { runs } from '../../core/store/client-schema.ts';
import type { HistoryRow } from '../../core/store/history.ts';
import { hasPhrase } from '../../core/util/text.ts';
import { quotes } from '../memory/index.ts';
import { caseOf, exchangesIn, recordCase, skillsIn } from './cases/record.ts';
import { addFeedback } from './outcomes/record.ts';
import { skillUses } from './outcomes/tables.ts';

export const CORRECTION = z.object({
  quote: z.string().min(1),
  contains: z.array(z.string().min(1)).default([]),
  omits: z.array(z.string().min(1)).default([]),
});

export const ASK_FOR_CORRECTIONS =
  "- corrections: each place where a person said that a skill's result was wrong or lacked something. Copy the quote exactly. Give the person's exact words that a right answer contains or omits, only where they named them.";

/** Counts the correction against the last task in this conversation that used the skill before that message. */
function countCorrection(
  { client, conversation }: ConversationContext,
  skill: string,
  { id, person }: HistoryRow,
): void {
  const run = client.db
    .select({ id: runs.id })
    .from(runs)
    .innerJoin(skillUses, and(eq(skillUses.task, runs.id), eq(skillUses.skill, skill)))
    .where(and(eq(runs.conversation, conversation.id), lt(runs.asked, id)))
    .orderBy(desc(runs.startedAt))
    .limit(1)
    .get()?.id;
  if (run && person)
    client.commit(() => addFeedback(client, { run, person, source: `said ${id}`, kind: 'correction' }));
}

/** Returns the rows in which a person corrected a skill's result. */
export function recordCorrections(
  context: ConversationContext,
  corrections: z.infer<typeof CORRECTION>[],
  rows: HistoryRow[],
) {
  const all = exchangesIn(context);
  return corrections.flatMap(({ quote, contains, omits }) => {
    const row = rows.find(({ person, untrusted, text }) => person && !untrusted && quotes(text, quote));
    const correctionAt = all.findLastIndex(({ request }) => quotes(request, quote));
    const corrected = all.slice(0, Math.max(correctionAt, 0)).findLast((one) => skillsIn(context, one).length);
    if (!row || !corrected) return [];
    // Only phrases that the person really wrote become checks.
    const quotedIn = (phrases: string[]) => phrases.filter((word) => hasPhrase(row.text, word));
    for (const skill of skillsIn(context, corrected)) {
      countCorrection(context, skill, row);
      const { checks: _, criteria = [], ...replay } = caseOf(context, skill, all, corrected);
      recordCase(context, skill, {
        ...replay,
        regression: true,
        criteria: [...criteria, `A person corrected an earlier answer to this: ${row.text}`],
        checks: { contains: quotedIn(contains), omits: quotedIn(omits) },
      });
    }
    return [row];
  });
}
