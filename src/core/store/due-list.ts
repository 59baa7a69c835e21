import { eq } from 'drizzle-orm';
import type { Store } from './database.ts';
import { due } from './install-schema.ts';

/** When each client next has work. It may say too early, and never says too late. */
export class DueList {
  readonly #install: Store;
  #times = new Map<string, number>();

  constructor(install: Store) {
    this.#install = install;
    this.reload();
  }

  /** After the table was changed directly. */
  reload(): void {
    const rows = this.#install.db.select().from(due).all();
    this.#times = new Map(rows.map(({ client, at }) => [client, at]));
  }

  entries(): [client: string, at: number][] {
    return [...this.#times];
  }

  /** 0 means now, and infinity never. */
  set(client: string, at: number): void {
    if ((this.#times.get(client) ?? Number.POSITIVE_INFINITY) === at) return;
    const { db } = this.#install;
    if (db.$client.inTransaction) throw new Error("A client's commit cannot be part of the install's");
    if (Number.isFinite(at)) {
      db.insert(due).values({ client, at }).onConflictDoUpdate({ target: due.client, set: { at } }).run();
      this.#times.set(client, at);
    } else {
      db.delete(due).where(eq(due.client, client)).run();
      this.#times.delete(client);
    }
  }
}
