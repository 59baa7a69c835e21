import { and, eq, gt, lte, min, sql } from 'drizzle-orm';
import { timers } from './common-schema.ts';
import type { Store } from './database.ts';
import { deleter, given, prepared } from './prepared.ts';

export type Timer = typeof timers.$inferSelect;

const upsert = prepared((db) =>
  db
    .insert(timers)
    .values({ key: given('key'), at: given('at') })
    .onConflictDoUpdate({ target: timers.key, set: { at: sql`excluded.at` } }),
);

/** There is one timer for each kind and subject: setting it again moves it. */
export function setTimer(store: Store, kind: string, subject: string, at: number): void {
  upsert(store).run({ key: `${kind}:${subject}`, at: Math.round(at) });
}

const removeTimer = deleter(timers.key);

export function clearTimer(store: Store, kind: string, subject: string): void {
  removeTimer(store, `${kind}:${subject}`);
}

export function partsOf({ key }: Timer): { kind: string; subject: string } {
  const colon = key.indexOf(':');
  return { kind: key.slice(0, colon), subject: key.slice(colon + 1) };
}

const dueBy = prepared((db) =>
  db
    .select()
    .from(timers)
    .where(lte(timers.at, given('now')))
    .orderBy(timers.at),
);
const firstAfter = prepared((db) =>
  db
    .select({ at: min(timers.at) })
    .from(timers)
    .where(gt(timers.at, given('now'))),
);

export const dueTimers = (store: Store, now: number): Timer[] => dueBy(store).all({ now });

export const nextTimerAfter = (store: Store, now: number): number =>
  firstAfter(store).get({ now })?.at ?? Number.POSITIVE_INFINITY;

const unchanged = and(eq(timers.key, given('key')), eq(timers.at, given('at')));
const asItWas = prepared((db) => db.select().from(timers).where(unchanged));

export const isStillSet = (store: Store, { key, at }: Timer): boolean => Boolean(asItWas(store).get({ key, at }));

const endTimer = prepared((db) => db.delete(timers).where(unchanged));
const postpone = prepared((db) =>
  db
    .update(timers)
    .set({ at: sql`${given('retryAt')}` })
    .where(unchanged),
);

/** Ends a timer that has fired, or postpones it, unless it was set again meanwhile. */
export function finishTimer(store: Store, { key, at }: Timer, retryAt?: number): void {
  (retryAt === undefined ? endTimer : postpone)(store).run({ key, at, retryAt });
}
