// Writing a row here is the only way to say anything. Call these inside the transaction that the message reports.
import { eq, type SQL, sql } from 'drizzle-orm';
import type { Place } from '../base/events.ts';
import { type Address, newId } from '../base/ids.ts';
import { outbox, type Post } from './common-schema.ts';
import type { Store } from './database.ts';

export type OutboxRow = typeof outbox.$inferSelect;

/** `open` messages can be revised later; a `final` one is forgotten once delivered. */
type Stage = 'open' | 'final';

export const placeOf = ({ channel, thread }: { channel: Address; thread: string | null }): Place =>
  thread ? { channel, thread } : { channel };

export const samePlace = (a: Place, b: Place): boolean => a.channel === b.channel && a.thread === b.thread;

function insert(store: Store, place: Place, post: Post, more: { key?: string; topic?: string; open?: boolean }): void {
  const now = store.clock.now();
  store.db
    .insert(outbox)
    .values({ key: newId(), ...more, ...place, post, sent: [], dueAt: now, changedAt: now })
    .run();
}

function update(store: Store, which: SQL, post: Post | null, stage: Stage): number {
  const now = store.clock.now();
  const dueAt = sql`coalesce(${outbox.dueAt}, ${now})`;
  return store.db
    .update(outbox)
    .set({ post, open: stage === 'open', version: sql`${outbox.version} + 1`, dueAt, changedAt: now })
    .where(which)
    .run().changes;
}

export function say(store: Store, place: Place, post: Post | string): void {
  insert(store, place, typeof post === 'string' ? { text: post } : post, {});
}

/** Sends the message with this key, or changes it if it exists. */
export function show(store: Store, key: string, place: Place, post: Post, stage: Stage): void {
  if (!update(store, eq(outbox.key, key), post, stage)) insert(store, place, post, { key, open: stage === 'open' });
}

export function withdraw(store: Store, key: string): void {
  update(store, eq(outbox.key, key), null, 'final');
}

export const shownPost = (store: Store, key: string): Post | undefined =>
  store.db.select({ post: outbox.post }).from(outbox).where(eq(outbox.key, key)).get()?.post ?? undefined;

export function postCard(store: Store, topic: string, places: Place[], post: Post): void {
  for (const place of places) insert(store, place, post, { topic, open: true });
}

/** Changes every copy of a card. */
export function reviseCard(store: Store, topic: string, post: Post, stage: Stage): void {
  update(store, eq(outbox.topic, topic), post, stage);
}

export const cardCopies = (store: Store, topic: string): Pick<OutboxRow, 'key' | 'channel'>[] =>
  store.db.select({ key: outbox.key, channel: outbox.channel }).from(outbox).where(eq(outbox.topic, topic)).all();

/** The card will not change again. */
export function retireCard(store: Store, topic: string): void {
  const dueAt = sql`coalesce(${outbox.dueAt}, ${store.clock.now()})`;
  store.db
    .update(outbox)
    .set({ open: false, version: sql`${outbox.version} + 1`, dueAt })
    .where(eq(outbox.topic, topic))
    .run();
}

/** The message with this key, if there is one, will not change again. */
export function finalise(store: Store, key: string): void {
  const post = shownPost(store, key);
  if (post) update(store, eq(outbox.key, key), post, 'final');
}
