// Events that were acknowledged but cannot go to a client yet. They keep their order.
import { and, eq, isNull, lt } from 'drizzle-orm';
import type { ClientEvent, MessageEvent } from '../chat/events.ts';
import type { Store } from '../store/database.ts';
import { held } from '../store/install-schema.ts';
import { given, prepared } from '../store/prepared.ts';
import { DAY } from '../util/clock.ts';

export type Held = typeof held.$inferSelect;

export const allHeld = (install: Store): Held[] => install.db.select().from(held).orderBy(held.id).all();

const heldFor = prepared((db) =>
  db
    .select({ id: held.id })
    .from(held)
    .where(eq(held.client, given('client'))),
);

export const holdsFor = (install: Store, client: string): boolean => heldFor(install).get({ client }) !== undefined;

/** With no client, it waits for its sender to choose one. */
export function hold(install: Store, event: ClientEvent, client?: string): void {
  const person = event.kind === 'edit' ? event.channel : event.sender.id;
  const row = { key: event.key, person, client, event, at: install.clock.now() };
  install.db.insert(held).values(row).onConflictDoNothing().run();
}

export function assignHeld(install: Store, row: Held, client: string): void {
  install.db.update(held).set({ client }).where(eq(held.id, row.id)).run();
}

export function dropHeld(install: Store, row: Held): void {
  install.db.delete(held).where(eq(held.id, row.id)).run();
}

/** Changes the held message with that key, or drops it if `amend` gives nothing. */
export function amendHeld(
  install: Store,
  key: string,
  amend: (message: MessageEvent) => MessageEvent | undefined,
): void {
  const row = install.db.select().from(held).where(eq(held.key, key)).get();
  if (row?.event.kind !== 'message') return;
  const event = amend(row.event);
  if (event) install.db.update(held).set({ event }).where(eq(held.id, row.id)).run();
  else dropHeld(install, row);
}

/** A message that waited a day for a choice is not what the next choice is about. */
export function expireHeld(install: Store): void {
  if (install.clock.inDoubt?.()) return;
  install.db
    .delete(held)
    .where(and(isNull(held.client), lt(held.at, install.clock.now() - DAY)))
    .run();
}
