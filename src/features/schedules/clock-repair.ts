import { and, eq, gt, sql } from 'drizzle-orm';
import type { Client } from '../../core/clients/client.ts';
import type { Setback } from '../../core/store/guarded-clock.ts';
import { newId } from '../../core/util/ids.ts';
import { allSchedules, updateSchedule } from './schedules.ts';
import { firings } from './tables.ts';
import { nextAfter } from './timing.ts';

/** After the clock goes back, gives each schedule its next time by the new clock. */
export function repairSchedules(client: Client, { undoes }: Setback): void {
  const now = client.clock.now();
  if (undoes) {
    // These fired early, and must fire again at their real time. A firing's occasion would forbid that.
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
