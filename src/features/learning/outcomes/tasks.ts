// A task is a run plus the runs that it caused: its subagents, and its continuation after an approval.
import { and, desc, eq, gte, inArray, or, type SQL, sql } from 'drizzle-orm';
import type { Audience } from '../../../core/chat/audience.ts';
import { approvals, conversations, runs, usage } from '../../../core/store/client-schema.ts';
import type { Store } from '../../../core/store/database.ts';
import { taskOf } from '../../../core/store/runs.ts';
import { feedback, skillUses } from './tables.ts';

/** The most tasks that are read for one version in one client. */
export const MAX_TASKS = 200;

export interface Task {
  /** The task ended with an answer. */
  done: boolean;
  failed: boolean;
  calls: number;
  failedCalls: number;
  usd: number;
  up: number;
  down: number;
  corrected: boolean;
  rejected: boolean;
}

export const wentBadly = ({ failed, corrected, rejected, up, down }: Task): boolean =>
  failed || corrected || rejected || (down > 0 && down >= up);

/** The latest tasks that used the skill. With no `audiences`, every one counts. */
export function tasksUsing(
  { db }: Store,
  skill: string,
  { version, audiences, since = 0 }: { version?: string; audiences?: Audience[]; since?: number },
): string[] {
  const which = and(
    eq(skillUses.skill, skill),
    version === undefined ? undefined : eq(skillUses.version, version),
    gte(skillUses.at, since),
    audiences && inArray(conversations.audience, audiences),
  );
  const found = db
    .select({ task: skillUses.task })
    .from(skillUses)
    .innerJoin(runs, eq(runs.id, skillUses.task))
    .innerJoin(conversations, eq(conversations.id, runs.conversation))
    .where(which)
    .orderBy(desc(skillUses.at))
    .limit(MAX_TASKS)
    .all();
  return [...new Set(found.map(({ task }) => task))];
}

function grouped<Row>(rows: Row[], keyOf: (row: Row) => string): (key: string) => Row[] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) groups.get(keyOf(row))?.push(row) ?? groups.set(keyOf(row), [row]);
  return (key) => groups.get(key) ?? [];
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Leaves out tasks that are still running. */
export function readTasks({ db }: Store, ids: string[]): Task[] {
  const within = or(inArray(runs.id, ids), inArray(runs.task, ids)) as SQL;
  const runIds = db.select({ id: runs.id }).from(runs).where(within);
  const byRun = <Row extends { run: string | null }>(rows: Row[]) => grouped(rows, ({ run }) => run ?? '');
  const runsOf = grouped(db.select().from(runs).where(within).orderBy(runs.startedAt, sql`rowid`).all(), taskOf);
  const paid = byRun(db.select({ run: usage.run, usd: usage.usd }).from(usage).where(inArray(usage.run, runIds)).all());
  const feedbackOf = byRun(db.select().from(feedback).where(inArray(feedback.run, runIds)).all());
  const rejections = and(inArray(approvals.run, runIds), eq(approvals.state, 'rejected'));
  const rejected = byRun(db.select({ run: approvals.run }).from(approvals).where(rejections).all());
  return ids.flatMap((id) => {
    const all = runsOf(id);
    // The outcome is that of the main conversation, since a task can succeed after a subagent fails.
    const last = all.findLast(({ conversation }) => conversation === all[0]?.conversation);
    if (!last || all.some(({ endedAt }) => endedAt === null)) return [];
    const of = <Row>(rows: (run: string) => Row[]) => all.flatMap((run) => rows(run.id));
    const remarks = of(feedbackOf).sort((a, b) => a.id - b.id);
    const thumbs = remarks.filter(({ kind }) => kind === 'up' || kind === 'down');
    const votes = [...new Map(thumbs.map(({ person, kind }) => [person, kind])).values()];
    const has = (wanted: string) => remarks.some(({ kind }) => kind === wanted);
    return {
      done: last.state === 'done',
      failed: last.state === 'failed',
      calls: sum(all.map(({ toolCalls }) => toolCalls)),
      failedCalls: sum(all.map(({ failedCalls }) => failedCalls)),
      usd: sum(of(paid).map(({ usd }) => usd)),
      up: votes.filter((vote) => vote === 'up').length,
      down: votes.filter((vote) => vote === 'down').length,
      corrected: has('correction'),
      rejected: has('rejection') || of(rejected).length > 0,
    };
  });
}
