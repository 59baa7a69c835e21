// Records which skills a run used and what feedback it got. Call the writers inside a transaction.
import fs from 'node:fs';
import path from 'node:path';
import { and, eq, inArray } from 'drizzle-orm';
import { escapePromptTags } from '../../../core/agent/prompt-blocks.ts';
import type { Client } from '../../../core/clients/client.ts';
import { history } from '../../../core/store/client-schema.ts';
import { getConversation } from '../../../core/store/conversations.ts';
import type { Store } from '../../../core/store/database.ts';
import { given, prepared } from '../../../core/store/prepared.ts';
import { getRun, type Run, taskOf } from '../../../core/store/runs.ts';
import { setTimer } from '../../../core/store/timers.ts';
import { MINUTE } from '../../../core/util/clock.ts';
import type { Address } from '../../../core/util/ids.ts';
import { getSchedule } from '../../schedules/index.ts';
import { clientCases, isUntouched, saveCase } from '../cases/files.ts';
import { feedback, skillUses } from './tables.ts';

const CHECK_INTERVAL = 10 * MINUTE;

export function recordSkillUses(store: Store, run: Run, used: string[]): void {
  for (const one of used) {
    const [, skill, version] = /^skill:(.+)@(\w+)$/.exec(one) ?? [];
    if (!skill || !version) continue;
    const use = { task: taskOf(run), skill, version, at: store.clock.now() };
    store.db.insert(skillUses).values(use).onConflictDoNothing().run();
  }
}

const usedBy = prepared((db) =>
  db
    .selectDistinct({ skill: skillUses.skill })
    .from(skillUses)
    .where(eq(skillUses.task, given('task'))),
);

const skillsOfTask = (store: Store, run: Run): string[] =>
  usedBy(store)
    .all({ task: taskOf(run) })
    .map(({ skill }) => skill);

/** Rounds up to a fixed interval, since a timer that each run postponed would never fire for a busy skill. */
export function queueRegressionCheck(store: Store, run: Run): void {
  const at = Math.ceil(store.clock.now() / CHECK_INTERVAL) * CHECK_INTERVAL;
  for (const skill of skillsOfTask(store, run)) setTimer(store, 'outcomes', skill, at);
}

type Feedback = Pick<typeof feedback.$inferSelect, 'run' | 'person' | 'source' | 'kind'> & { at?: number };

function requestOf(client: Client, run: Run): string | undefined {
  const { asked, conversation } = getRun(client, taskOf(run)) ?? run;
  if (asked !== null) return client.db.select().from(history).where(eq(history.id, asked)).get()?.text;
  return getSchedule(client, getConversation(client, conversation).brief?.schedule ?? '')?.plan.prompt;
}

/** A recorded case takes its checks from the run's answer, so negative feedback on that answer removes the checks. */
function dropAnswerChecks(client: Client, run: Run): void {
  const request = requestOf(client, run);
  if (!request) return;
  const { audience } = getConversation(client, run.conversation);
  for (const skill of skillsOfTask(client, run)) {
    for (const kept of clientCases(client, skill).cases) {
      const { checks, ...task } = kept.case;
      const same = kept.audience === audience && task.request.includes(escapePromptTags(request).trim());
      if (!same || !checks || task.regression || !isUntouched(client, kept)) continue;
      fs.rmSync(path.join(client.folder, kept.file));
      saveCase(client, skill, task);
    }
  }
}

/** Replaces the person's earlier feedback from the same source. Platforms deliver out of order, so the newest wins. */
export function addFeedback(client: Client, { at = client.clock.now(), ...given }: Feedback): void {
  const run = getRun(client, given.run);
  const same = and(eq(feedback.run, given.run), eq(feedback.person, given.person), eq(feedback.source, given.source));
  if (!run || (client.db.select().from(feedback).where(same).get()?.at ?? 0) > at) return;
  client.db.delete(feedback).where(same).run();
  client.db
    .insert(feedback)
    .values({ ...given, at })
    .run();
  queueRegressionCheck(client, run);
  if (given.kind && given.kind !== 'up') dropAnswerChecks(client, run);
}

export function clearVotes({ db }: Client, run: string, person: Address): void {
  const theirs = and(eq(feedback.run, run), eq(feedback.person, person), inArray(feedback.kind, ['up', 'down']));
  db.update(feedback).set({ kind: null }).where(theirs).run();
}
