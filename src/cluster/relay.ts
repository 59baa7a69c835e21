// Sends the spool to other homes, one batch at a time for each, and retries until it is confirmed.
import { and, count, eq, lte } from 'drizzle-orm';
import type { Store } from '../core/store/database.ts';
import { spool } from '../core/store/shard-schema.ts';

export type Spooled = typeof spool.$inferSelect;

const BATCH = 100;

export class Relay {
  readonly #busy = new Set<string>();
  #closed = false;

  /** `carry` resolves once the other home has committed the batch. */
  constructor(
    private readonly install: Store,
    private readonly carry: (shard: string, batch: Spooled[]) => Promise<unknown>,
  ) {}

  waitingFor(shard: string): number {
    return this.install.db.select({ rows: count() }).from(spool).where(eq(spool.shard, shard)).get()?.rows ?? 0;
  }

  /** The id of the newest message for that shard, or of the oldest. */
  idOf(shard: string, which: 'max' | 'min'): number | undefined {
    const query = this.install.db.$client.prepare(`select ${which}(id) as id from spool where shard = ?`);
    return (query.get(shard) as { id: number | null }).id ?? undefined;
  }

  /** Call it after spooling a message, and periodically. A failure leaves the rows for the next call. */
  async flush(shard: string): Promise<void> {
    if (this.#busy.has(shard)) return;
    this.#busy.add(shard);
    try {
      while (!this.#closed) {
        const { db } = this.install;
        const batch = db.select().from(spool).where(eq(spool.shard, shard)).orderBy(spool.id).limit(BATCH).all();
        const last = batch.at(-1);
        if (!last) return;
        await this.carry(shard, batch);
        if (this.#closed) return;
        db.delete(spool)
          .where(and(eq(spool.shard, shard), lte(spool.id, last.id)))
          .run();
      }
    } finally {
      this.#busy.delete(shard);
    }
  }

  close(): void {
    this.#closed = true;
  }
}
