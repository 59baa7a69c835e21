// Call the functions that write inside a transaction.
import { eq } from 'drizzle-orm';
import type { Store } from '../../../core/store/database.ts';
import { given, prepared } from '../../../core/store/prepared.ts';
import { type Run, taskOf } from '../../../core/store/runs.ts';
import { setTimer } from '../../../core/store/timers.ts';
import { MINUTE } from '../../../core/util/clock.ts';
import { skillUses } from './tables.ts';

const WEIGH_EVERY = 10 * MINUTE;

export function noteSkills(store: Store, run: Run, used: string[]): void {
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

export const skillsOfTask = (store: Store, run: Run): string[] =>
  usedBy(store)
    .all({ task: taskOf(run) })
    .map(({ skill }) => skill);

/** At a fixed beat, since a timer that each run pushed back would never fire for a busy skill. */
export function weighLater(store: Store, run: Run): void {
  const at = Math.ceil(store.clock.now() / WEIGH_EVERY) * WEIGH_EVERY;
  for (const skill of skillsOfTask(store, run)) setTimer(store, 'outcomes', skill, at);
}
