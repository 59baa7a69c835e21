// Finds tasks from before a skill existed that resemble those it now handles. No model is called.
import { setImmediate } from 'node:timers/promises';
import { and, desc, eq, inArray, isNull, lt, min, type SQL, sql } from 'drizzle-orm';
import type { Audience } from '../../../core/chat/audience.ts';
import { subjectWords } from '../../../core/search/terms.ts';
import { conversations, history, runs } from '../../../core/store/client-schema.ts';
import type { Store } from '../../../core/store/database.ts';
import { skillUses } from './tables.ts';
import { MAX_TASKS, tasksUsing } from './tasks.ts';

const MAX_SEARCHED = 3000;
const REQUEST_CHARS = 600;
const SIMILAR = 0.6;

const requests = ({ db }: Store, which: SQL | undefined) =>
  db
    .select({
      id: runs.id,
      text: sql<string | null>`substr(${history.text}, 1, ${REQUEST_CHARS})`,
      schedule: sql<string | null>`${conversations.brief} ->> 'schedule'`,
    })
    .from(runs)
    .innerJoin(conversations, eq(conversations.id, runs.conversation))
    .leftJoin(history, eq(history.id, runs.asked))
    .where(which)
    .orderBy(desc(runs.startedAt))
    .limit(MAX_SEARCHED)
    .all();

/** Numbers are left out: last week's report is the same task as this week's. */
const subjectOf = ({ text, schedule }: { text: string | null; schedule: string | null }): Set<string> =>
  new Set(schedule ? [schedule] : [...subjectWords(text ?? '')].filter((word) => /\p{L}/u.test(word)));

function alike(a: Set<string>, b: Set<string>): boolean {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared > 0 && (2 * shared) / (a.size + b.size) >= SIMILAR;
}

/** Tasks from before and after the skill's first use. Each has a similar task on the other side. */
export async function similarTasks(store: Store, skill: string, audiences: Audience[]) {
  const uses = tasksUsing(store, skill, { audiences });
  const withSkill = requests(store, inArray(runs.id, uses)).map((one) => ({ id: one.id, subject: subjectOf(one) }));
  const firstUse = store.db
    .select({ at: min(skillUses.at) })
    .from(skillUses)
    .where(eq(skillUses.skill, skill))
    .get()?.at;
  const earlier = and(
    lt(runs.startedAt, firstUse ?? 0),
    // The unary plus makes SQLite use the index on time.
    isNull(sql`+${runs.task}`),
    inArray(conversations.audience, audiences),
    sql`${conversations.brief} ->> 'dry' is not 1`,
    sql`not exists (select 1 from ${skillUses} where ${skillUses.task} = ${runs.id} and ${skillUses.skill} = ${skill})`,
  );
  const [before, after] = [[] as string[], new Set<string>()];
  for (const [index, one] of requests(store, earlier).entries()) {
    if (index % 100 === 0) await setImmediate();
    const subject = subjectOf(one);
    const matches = withSkill.filter((other) => alike(subject, other.subject));
    for (const { id } of matches) after.add(id);
    if (matches.length && before.push(one.id) === MAX_TASKS) break;
  }
  return { before, after: [...after] };
}
