// Events that were acknowledged but cannot go to a client yet. They keep their order.
import { and, eq, isNull, lt } from 'drizzle-orm';
import { DAY } from '../base/clock.ts';
import type { PersonEvent } from '../base/events.ts';
import type { Store } from '../store/database.ts';
import { held } from '../store/install-schema.ts';
import { given, prepared } from '../store/prepared.ts';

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
export function hold(install: Store, event: PersonEvent, client?: string): void {
  const row = { key: event.key, person: event.sender.id, client, event, at: install.clock.now() };
  install.db.insert(held).values(row).onConflictDoNothing().run();
}

export function assignHeld(install: Store, row: Held, client: string): void {
  install.db.update(held).set({ client }).where(eq(held.id, row.id)).run();
}

export function dropHeld(install: Store, row: Held): void {
  install.db.delete(held).where(eq(held.id, row.id)).run();
}

/** A message that waited a day for a choice is not what the next choice is about. */
export function expireHeld(install: Store): void {
  if (install.clock.inDoubt?.()) return;
  install.db
    .delete(held)
    .where(and(isNull(held.client), lt(held.at, install.clock.now() - DAY)))
    .run();
}
