import { and, eq, inArray, sql } from 'drizzle-orm';
import type { ConversationContext } from '../../core/agent/context.ts';
import { history, runs } from '../../core/store/client-schema.ts';
import { feedback } from './outcomes/tables.ts';

/** Whether someone gave this answer a thumbs-down or corrected it. A case must take no checks from such an answer. */
export function gotNegativeFeedback({ client, conversation }: ConversationContext, answer: string): boolean {
  return client.db
    .select({ text: history.text })
    .from(runs)
    .innerJoin(feedback, and(eq(feedback.run, runs.id), inArray(feedback.kind, ['down', 'correction'])))
    .innerJoin(history, and(eq(history.run, runs.id), eq(sql`+${history.kind}`, 'answer')))
    .where(eq(runs.conversation, conversation.id))
    .all()
    .some(({ text }) => text === answer.trim());
}
