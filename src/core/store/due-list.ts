import { eq } from 'drizzle-orm';
import type { Store } from './database.ts';
import { due } from './install-schema.ts';
import { upserter } from './prepared.ts';

export const saveDue = upserter(due, due.client);

/** When each client next has work. A time may be too early, but never too late. */
export class DueList {
  #times = new Map<string, number>();

  constructor(private readonly install: Store) {
    this.reload();
  }

  /** Call it after changing the table directly. */
  reload(): void {
    const rows = this.install.db.select().from(due).all();
    this.#times = new Map(rows.map(({ client, at }) => [client, at]));
  }

  entries(): [client: string, at: number][] {
    return [...this.#times];
  }

  /** 0 means now, and infinity never. */
  set(client: string, at: number): void {
    if ((this.#times.get(client) ?? Number.POSITIVE_INFINITY) === at) return;
    const { db } = this.install;
    if (db.$client.inTransaction) throw new Error("A client's commit cannot be part of the install's");
    if (Number.isFinite(at)) {
      saveDue(this.install, { client, at });
      this.#times.set(client, at);
    } else {
      db.delete(due).where(eq(due.client, client)).run();
      this.#times.delete(client);
    }
  }
}
