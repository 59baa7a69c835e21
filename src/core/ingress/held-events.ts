// Events that were acknowledged but cannot go to a client yet. They keep their order.
import { and, isNull, lt } from 'drizzle-orm';
import type { ClientEvent, MessageEvent } from '../chat/events.ts';
import type { Store } from '../store/database.ts';
import { held } from '../store/install-schema.ts';
import { deleter, finder, updater } from '../store/prepared.ts';
import { DAY } from '../util/clock.ts';

export const allHeld = (install: Store) => install.db.select().from(held).orderBy(held.id).all();

export const updateHeld = updater(held, held.id);
export const dropHeld = deleter(held.id);
const heldForClient = finder(held, 'client');
const heldByKey = finder(held, 'key');

export const hasHeldEvents = (install: Store, client: string): boolean =>
  heldForClient(install, { client }) !== undefined;

/** Without `client`, the event waits for its sender to choose one. */
export function hold(install: Store, event: ClientEvent, client?: string): void {
  const person = event.kind === 'edit' ? event.channel : event.sender.id;
  const row = { key: event.key, person, client, event, at: install.clock.now() };
  install.db.insert(held).values(row).onConflictDoNothing().run();
}

/** Changes the held message with that key, or drops it if `amend` returns undefined. */
export function amendHeld(install: Store, key: string, amend: (old: MessageEvent) => MessageEvent | undefined): void {
  const row = heldByKey(install, { key });
  if (row?.event.kind !== 'message') return;
  const event = amend(row.event);
  if (event) updateHeld(install, row.id, { event });
  else dropHeld(install, row.id);
}

/** Drops messages that have waited a day for a choice of client, since the next choice is not about them. */
export function expireHeld(install: Store): void {
  if (install.clock.recentlyJumped?.()) return;
  install.db
    .delete(held)
    .where(and(isNull(held.client), lt(held.at, install.clock.now() - DAY)))
    .run();
}
