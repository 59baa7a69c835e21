// Call the functions that write inside a transaction.
import { and, eq } from 'drizzle-orm';
import { MINUTE } from '../base/clock.ts';
import type { Address } from '../base/ids.ts';
import type { Store } from './database.ts';
import { answers, skillUses } from './outcome-schema.ts';
import { type Run, taskOf } from './runs.ts';
import { setTimer } from './timers.ts';

const WEIGH_EVERY = 10 * MINUTE;

export function noteSkills(store: Store, run: Run, used: string[]): void {
  for (const one of used) {
    const [, skill, version] = /^skill:(.+)@(\w+)$/.exec(one) ?? [];
    if (!skill || !version) continue;
    const use = { task: taskOf(run), skill, version, at: store.clock.now() };
    store.db.insert(skillUses).values(use).onConflictDoNothing().run();
  }
}

export const skillsOfTask = ({ db }: Store, run: Run): string[] =>
  db
    .selectDistinct({ skill: skillUses.skill })
    .from(skillUses)
    .where(eq(skillUses.task, taskOf(run)))
    .all()
    .map(({ skill }) => skill);

/** At a fixed beat, since a timer that each run pushed back would never fire for a busy skill. */
export function weighLater(store: Store, run: Run): void {
  const at = Math.ceil(store.clock.now() / WEIGH_EVERY) * WEIGH_EVERY;
  for (const skill of skillsOfTask(store, run)) setTimer(store, 'outcomes', skill, at);
}

export function noteAnswer({ db }: Store, channel: Address, messageId: string, run: string): void {
  db.insert(answers)
    .values({ channel, messageId, run })
    .onConflictDoUpdate({ target: [answers.channel, answers.messageId], set: { run } })
    .run();
}

export const runThatSaid = ({ db }: Store, channel: Address, messageId: string): string | undefined =>
  db
    .select()
    .from(answers)
    .where(and(eq(answers.channel, channel), eq(answers.messageId, messageId)))
    .get()?.run;
