import { eq, lt } from 'drizzle-orm';
import { DAY } from '../base/clock.ts';
import { seen, state } from './common-schema.ts';
import type { Store } from './database.ts';

/** Longer than any platform's retries, and than a month's budget. */
const SEEN_FOR = 35 * DAY;

export const getState = (store: Store, key: string): string | undefined =>
  store.db.select().from(state).where(eq(state.key, key)).get()?.value;

export function setState(store: Store, key: string, value: string | undefined): void {
  store.commit(() => {
    if (value === undefined) store.db.delete(state).where(eq(state.key, key)).run();
    else store.db.insert(state).values({ key, value }).onConflictDoUpdate({ target: state.key, set: { value } }).run();
  });
}

export const findSeen = (store: Store, key: string) => store.db.select().from(seen).where(eq(seen.key, key)).get();

/** True once for each key. Call it in the transaction that acts on the answer. */
export const firstTime = (store: Store, key: string, client?: string): boolean =>
  store.db.insert(seen).values({ key, client, at: store.clock.now() }).onConflictDoNothing().run().changes > 0;

/** True at most once in each period of that length. */
export const firstTimeIn = (store: Store, key: string, period: number): boolean =>
  firstTime(store, `${key}@${Math.floor(store.clock.now() / period)}`);

export function pruneSeen(store: Store): void {
  store.db
    .delete(seen)
    .where(lt(seen.at, store.clock.now() - SEEN_FOR))
    .run();
}
