// `limits.steps` is shared by a run, its subagents, and the runs that follow a background command or an approval.
// Call these inside a transaction.

import { eq, or, sql } from 'drizzle-orm';
import { teamPlaces } from '../clients/roles.ts';
import { budgetMessages } from '../messages/budget.ts';
import { runs } from '../store/client-schema.ts';
import { enqueueMessage, placeOf } from '../store/outbox.ts';
import { given, prepared } from '../store/prepared.ts';
import { type Run, taskOf, updateRun } from '../store/runs.ts';
import { firstTime } from '../store/state.ts';
import { escapeMarkdown } from '../util/text.ts';
import type { ConversationContext } from './context.ts';
import { parseResult } from './drafts.ts';
import { appendNote } from './transcript.ts';

/** Kept in `run.rounds`, since a step can be prepared more than once. */
const LAST_STEP = 'last step';
const LAST_STEP_NOTE =
  'This request has reached its step limit, and this is your last step. Call no tool. Answer now with what you have, and say what is not done.';

const stepsOfTask = prepared((db) =>
  db
    .select({
      taken: sql<number>`total(${runs.steps})`,
      othersWorking: sql<number>`total(${runs.state} = 'working' and ${runs.id} != ${given('run')})`,
    })
    .from(runs)
    .where(or(eq(runs.id, given('task')), eq(runs.task, given('task')))),
);

/**
 * How many more steps this run may take. One is reserved for each other working run, whose model call may be in flight,
 * and one for each parent of a subagent, for its final answer.
 */
export function stepsLeft({ client, conversation }: ConversationContext, run: Run): number {
  const { taken = 0, othersWorking = 0 } = stepsOfTask(client).get({ task: taskOf(run), run: run.id }) ?? {};
  return client.settings.limits.steps - taken - othersWorking - (conversation.brief?.depth ?? 0);
}

/** Tells the model to finish, so that the work done so far reaches someone. */
export function announceLastStep(context: ConversationContext, run: Run): void {
  const isOnlyStep = run.steps === 0 && run.task === null;
  if (isOnlyStep || run.rounds.includes(LAST_STEP)) return;
  updateRun(context.client, run, { rounds: [...run.rounds, LAST_STEP] });
  appendNote(context, LAST_STEP_NOTE);
}

/** True only once for a run and the runs that share its limit. */
export const isFirstLimitNotice = ({ client, conversation }: ConversationContext, run: Run): boolean =>
  firstTime(client, `step-limit:${taskOf(run)}:${conversation.id}`);

/**
 * If the step limit ended the run, warns that the answer may be incomplete.
 * Returns the result, with the warning prepended for a subagent or a schedule, which cannot post it separately.
 */
export function noteIfCutShort(context: ConversationContext, run: Run, result: string): string {
  const { client, conversation } = context;
  if (!run.rounds.includes(LAST_STEP)) return result;
  const { language, limits, name } = client.settings;
  const messages = budgetMessages[language];
  const notice = messages.cutShort(limits.steps);
  if (conversation.brief) return parseResult(context, result).silent ? notice : `${notice}\n\n${result}`;
  if (!isFirstLimitNotice(context, run)) return result;
  if (!conversation.clientFacing) enqueueMessage(client, placeOf(conversation), `${notice} ${messages.askToGoOn}`);
  else
    for (const place of teamPlaces(client))
      enqueueMessage(client, place, messages.inChannel(escapeMarkdown(name), conversation.channel, notice));
  return result;
}
