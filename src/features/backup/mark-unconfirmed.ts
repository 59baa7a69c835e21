// The bot may have sent messages and run approved calls after a backup was made. This marks the pending ones in a
// restored database as possibly done, so that none is repeated unchecked.
import path from 'node:path';
import { and, eq, inArray, isNotNull, isNull } from 'drizzle-orm';
import { approvals, calls, inbox } from '../../core/store/client-schema.ts';
import { outbox } from '../../core/store/common-schema.ts';
import { INSTALL, SqliteStore, type Store } from '../../core/store/database.ts';
import { due } from '../../core/store/install-schema.ts';
import { recordRestore } from '../../core/store/restored.ts';
import { setTimer } from '../../core/store/timers.ts';
import type { Clock } from '../../core/util/clock.ts';

function markOutboxUnconfirmed({ db, clock }: Store, since: number): void {
  // Delivery then looks for the message first, or labels it as a possible repeat.
  db.update(outbox)
    .set({ sendingSince: since })
    .where(and(isNotNull(outbox.dueAt), isNull(outbox.sendingSince)))
    .run();
  // A card that was decided after the backup has lost its buttons, so open cards are rendered again.
  const cards = db
    .select()
    .from(outbox)
    .where(and(eq(outbox.open, true), isNotNull(outbox.topic)))
    .all();
  for (const { id, sent } of cards.filter(({ post }) => post?.buttons?.length)) {
    const stale = sent.map((part) => ({ ...part, digest: '' }));
    db.update(outbox).set({ sent: stale, dueAt: clock.now(), changedAt: clock.now() }).where(eq(outbox.id, id)).run();
  }
}

export function changeDatabase(id: string, file: string, clock: Clock, work: (store: Store) => void): void {
  const store = new SqliteStore({ id, file, clock, afterCommit() {} });
  try {
    store.commit(() => work(store));
  } finally {
    store.close();
  }
}

/** `since` is when the archive was begun. */
export function markClientUnconfirmed(folder: string, since: number, clock: Clock): void {
  changeDatabase(path.basename(folder), path.join(folder, 'client.db'), clock, (store) => {
    const { db } = store;
    markOutboxUnconfirmed(store, since);
    // Commands and button presses are handled at once, so these must have been handled already.
    db.delete(inbox).where(isNull(inbox.conversation)).run();
    const awaited = inArray(approvals.id, db.select({ id: calls.approval }).from(calls));
    const approved = db
      .select({ id: approvals.id })
      .from(approvals)
      .where(and(eq(approvals.state, 'approved'), awaited))
      .all();
    recordRestore(store, { at: clock.now(), approved: approved.map(({ id }) => id) });
    db.update(approvals).set({ why: 'unknown' }).where(eq(approvals.state, 'pending')).run();
    setTimer(store, 'restored', '', clock.now());
  });
}

/** The `due` table was copied at a different time from the clients' databases, so every client is made due. */
export function markInstallUnconfirmed(home: string, clients: string[], since: number, clock: Clock): void {
  changeDatabase(INSTALL, path.join(home, 'steward.db'), clock, (store) => {
    markOutboxUnconfirmed(store, since);
    recordRestore(store, { at: clock.now(), approved: [] });
    store.db.delete(due).run();
    for (const client of clients) store.db.insert(due).values({ client, at: 0 }).run();
  });
}
