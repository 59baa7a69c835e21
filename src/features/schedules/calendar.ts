// Creates, changes, resumes and fires schedules: all that sets `nextAt`. Call these inside a transaction.

import { and, eq, gt, sql } from 'drizzle-orm';
import type { Client } from '../../core/clients/client.ts';
import { endGrants } from '../../core/decisions/grants.ts';
import { addAudit } from '../../core/store/audit.ts';
import type { ClockRollback } from '../../core/store/guarded-clock.ts';
import { type Address, newId } from '../../core/util/ids.ts';
import { canonicalJson } from '../../core/util/text.ts';
import { addFiring, wakeQueue } from './firings.ts';
import { allSchedules, dropQueued, getSchedule, type Schedule, sameTask, updateSchedule } from './schedules.ts';
import { firings, type Plan, schedules } from './tables.ts';
import { nextAfter } from './timing.ts';

/** A one-off whose time passed while it awaited approval still runs, late. */
function firstFiring({ timing, timezone }: Plan, now: number): number | null {
  if (!timing) return null;
  return 'at' in timing ? timing.at : (nextAfter(timing, timezone, now) ?? null);
}

export function createSchedule(client: Client, plan: Plan, id = newId()): Schedule {
  const now = client.clock.now();
  const schedule = client.db.insert(schedules).values({ id, plan, state: 'active', createdAt: now }).returning().get();
  updateSchedule(client, schedule, { nextAt: firstFiring(plan, now) });
  addAudit(client, { action: 'schedule.created', actor: plan.owner.id, subject: schedule.id });
  return schedule;
}

/** Clears the grants, the note and the cursor if they applied only to the old task or its readers. */
export function changeSchedule(client: Client, schedule: Schedule, plan: Plan, by: Address): void {
  const differs = (...keys: (keyof Plan)[]) =>
    keys.some((key) => canonicalJson(plan[key]) !== canonicalJson(schedule.plan[key]));
  if (!sameTask(plan, schedule.plan)) {
    endGrants(client, schedule.id);
    dropQueued(client, schedule);
    // The worker stops a run of the old task.
    wakeQueue(client, schedule.id);
  }
  const cleared = {
    ...(differs('destination', 'draft') && { note: null, noteSources: [] }),
    ...(differs('source') && { cursor: null }),
  };
  // Only cron depends on the time zone. A one-off that has run must not run again because the zone changed.
  const zoneChanged = differs('timezone') && plan.timing && 'cron' in plan.timing;
  const needsNewTime = (differs('timing') || zoneChanged) && schedule.state !== 'paused';
  updateSchedule(client, schedule, {
    plan,
    ...cleared,
    ...(needsNewTime && { state: 'active', nextAt: firstFiring(plan, client.clock.now()) }),
  });
  addAudit(client, { action: 'schedule.changed', actor: by, subject: schedule.id });
}

/** Skips the times missed during the pause. Returns false if the schedule has no future time. */
export function resumeSchedule(client: Client, schedule: Schedule, by: Address): boolean {
  const { timing, timezone } = schedule.plan;
  if (schedule.state === 'active') return true;
  const nextAt = timing ? nextAfter(timing, timezone, client.clock.now()) : null;
  if (nextAt === undefined) return false;
  updateSchedule(client, schedule, { state: 'active', nextAt, failures: 0 });
  addAudit(client, { action: 'schedule.resumed', actor: by, subject: schedule.id });
  return true;
}

/** Queues one firing, however many times were missed. `since` is when this process started. */
export function fireIfDue(client: Client, id: string, since: number): void {
  const schedule = getSchedule(client, id);
  const now = client.clock.now();
  if (schedule?.state !== 'active' || schedule.nextAt === null || schedule.nextAt > now) return;
  const { plan, nextAt: dueAt } = schedule;
  const nextAt = (plan.timing && nextAfter(plan.timing, plan.timezone, now)) ?? null;
  addFiring(client, schedule, { trigger: 'due', occasion: String(dueAt), dueAt, late: dueAt < since });
  updateSchedule(client, schedule, { nextAt, state: nextAt === null ? 'done' : 'active' });
}

/** After the clock goes back, gives each schedule its next time by the new clock. */
export function repairSchedules(client: Client, { undoes }: ClockRollback): void {
  const now = client.clock.now();
  if (undoes) {
    // These fired early and must fire again on time, so change their `occasion`, which is unique.
    client.db
      .update(firings)
      .set({ occasion: sql`${firings.occasion} || ${`:${newId()}`}` })
      .where(and(eq(firings.trigger, 'due'), gt(firings.dueAt, now)))
      .run();
  }
  for (const schedule of allSchedules(client)) {
    let { timing } = schedule.plan;
    if (undoes && timing && 'everyMs' in timing && timing.from > now && schedule.createdAt > now) {
      timing = { ...timing, from: now };
      updateSchedule(client, schedule, { plan: { ...schedule.plan, timing } });
    }
    const nextAt = timing && nextAfter(timing, schedule.plan.timezone, now);
    const waits = schedule.state === 'active' || (schedule.state === 'done' && undoes);
    if (nextAt !== undefined && waits && nextAt < (schedule.nextAt ?? Number.POSITIVE_INFINITY))
      updateSchedule(client, schedule, { state: 'active', nextAt });
  }
}
