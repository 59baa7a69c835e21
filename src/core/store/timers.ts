import { and, eq, gt, lte, min, sql } from 'drizzle-orm';
import { timers } from './common-schema.ts';
import type { Store } from './database.ts';
import { deleter, finder, given, prepared, upserter } from './prepared.ts';

export type Timer = typeof timers.$inferSelect;

const upsert = upserter(timers, timers.key);
const removeTimer = deleter(timers.key);

/** There is one timer for each kind and subject: setting it again moves it. */
export function setTimer(store: Store, kind: string, subject: string, at: number): void {
  upsert(store, { key: `${kind}:${subject}`, at: Math.round(at) });
}

export function clearTimer(store: Store, kind: string, subject: string): void {
  removeTimer(store, `${kind}:${subject}`);
}

export function parseTimerKey({ key }: Timer): { kind: string; subject: string } {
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

const byKeyAndTime = finder(timers, 'key', 'at');

export const isStillSet = (store: Store, timer: Timer): boolean => Boolean(byKeyAndTime(store, timer));

const unchanged = and(eq(timers.key, given('key')), eq(timers.at, given('at')));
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
