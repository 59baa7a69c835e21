// A schedule's row is the record, and its timer only lights the fuse. Call these inside a transaction.

import { and, eq } from 'drizzle-orm';
import { endGrants } from '../approvals/grants.ts';
import type { Address } from '../base/ids.ts';
import type { Client } from '../clients/client.ts';
import type { Rhythm } from '../queue/queue.ts';
import { addAudit } from '../store/audit.ts';
import type { Store } from '../store/database.ts';
import { prepared } from '../store/prepared.ts';
import { firings, schedules } from '../store/schedule-schema.ts';
import { clearTimer, setTimer } from '../store/timers.ts';

export type Schedule = typeof schedules.$inferSelect;

const everySchedule = prepared((db) => db.select().from(schedules).orderBy(schedules.createdAt));

export const allSchedules = (store: Store): Schedule[] => everySchedule(store).all();

export const getSchedule = (store: Store, id: string): Schedule | undefined =>
  store.db.select().from(schedules).where(eq(schedules.id, id)).get();

export const shortId = ({ id }: { id: string }): string => id.slice(0, 6);

/** By the start of its id, or by its name. */
export function pick(among: Schedule[], written: string): Schedule | undefined {
  const wanted = written.trim().replaceAll('`', '').toLowerCase();
  const found = among.filter(
    ({ id, plan }) => (wanted.length >= 4 && id.startsWith(wanted)) || plan.name.toLowerCase() === wanted,
  );
  return found.length === 1 ? found[0] : undefined;
}

/** Changes the row and the object alike, and keeps the timer in step. */
export function updateSchedule(client: Client, schedule: Schedule, change: Partial<Schedule>): void {
  client.db.update(schedules).set(change).where(eq(schedules.id, schedule.id)).run();
  Object.assign(schedule, change);
  if (schedule.state === 'active' && schedule.nextAt !== null)
    setTimer(client, 'schedule', schedule.id, schedule.nextAt);
  else clearTimer(client, 'schedule', schedule.id);
}

export function dropQueued(client: Client, { id }: Schedule): void {
  client.db
    .update(firings)
    .set({ state: 'stopped', material: null, endedAt: client.clock.now() })
    .where(and(eq(firings.schedule, id), eq(firings.state, 'queued')))
    .run();
}

export function pauseSchedule(client: Client, schedule: Schedule, by?: Address): void {
  updateSchedule(client, schedule, { state: 'paused', nextAt: null });
  dropQueued(client, schedule);
  addAudit(client, { action: 'schedule.paused', actor: by, subject: schedule.id });
}

export function deleteSchedule(client: Client, { id }: Schedule, by: Address): void {
  client.db.delete(schedules).where(eq(schedules.id, id)).run();
  client.db.delete(firings).where(eq(firings.schedule, id)).run();
  clearTimer(client, 'schedule', id);
  endGrants(client, id);
  addAudit(client, { action: 'schedule.deleted', actor: by, subject: id });
}

/** Telegram gives a group a new id when it becomes a supergroup. */
export function moveSchedules(client: Client, from: Address, to: Address): void {
  for (const schedule of allSchedules(client)) {
    const { origin, destination } = schedule.plan;
    const moved = <T extends { channel: Address }>(place: T): T =>
      place.channel === from ? { ...place, channel: to } : place;
    updateSchedule(client, schedule, {
      plan: { ...schedule.plan, origin: moved(origin), destination: moved(destination) },
    });
  }
}

/** When the queue should wake the worker for this client. */
export const rhythmsOf = (client: Client): Rhythm[] =>
  allSchedules(client).flatMap(({ id, state, plan: { timing, timezone } }) =>
    state === 'active' && timing ? [{ id, timezone, ...timing }] : [],
  );
