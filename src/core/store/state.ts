import { and, eq, lt, notLike, sql } from 'drizzle-orm';
import { DAY } from '../util/clock.ts';
import { newId } from '../util/ids.ts';
import { seen, state } from './common-schema.ts';
import type { Store } from './database.ts';
import { given, prepared } from './prepared.ts';

/** Longer than any platform's retries, and than a month's budget. */
const SEEN_FOR = 35 * DAY;

const stateByKey = prepared((db) =>
  db
    .select()
    .from(state)
    .where(eq(state.key, given('key'))),
);
const seenByKey = prepared((db) =>
  db
    .select()
    .from(seen)
    .where(eq(seen.key, given('key'))),
);
const addSeen = prepared((db) =>
  db
    .insert(seen)
    .values({ key: given('key'), client: given('client'), at: given('at') })
    .onConflictDoNothing(),
);

const putState = prepared((db) =>
  db
    .insert(state)
    .values({ key: given('key'), value: given('value') })
    .onConflictDoUpdate({ target: state.key, set: { value: sql`excluded.value` } }),
);

export const getState = (store: Store, key: string): string | undefined => stateByKey(store).get({ key })?.value;

export function setState(store: Store, key: string, value: string | undefined): void {
  store.commit(() => {
    if (value === undefined) store.db.delete(state).where(eq(state.key, key)).run();
    else putState(store).run({ key, value });
  });
}

export const findSeen = (store: Store, key: string) => seenByKey(store).get({ key });

/** True once for each key. Call it in the transaction that acts on the answer. */
export const firstTime = (store: Store, key: string, client?: string): boolean =>
  addSeen(store).run({ key, client, at: store.clock.now() }).changes > 0;

/** True at most once in each period of that length. */
export const firstTimeIn = (store: Store, key: string, period: number): boolean =>
  firstTime(store, `${key}@${Math.floor(store.clock.now() / period)}`);

/** GitHub signs no time, so a webhook remembers its deliveries until it is deleted. */
export function pruneSeen(store: Store): void {
  if (store.clock.inDoubt?.()) return;
  store.db
    .delete(seen)
    .where(and(lt(seen.at, store.clock.now() - SEEN_FOR), notLike(seen.key, 'hook:%')))
    .run();
}

/** Tells this home from any other on the same Redis. */
export function homeId(install: Store): string {
  const known = getState(install, 'id');
  const id = known ?? newId();
  if (!known) setState(install, 'id', id);
  return id;
}
