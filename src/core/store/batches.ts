// Long work on one database, split into batches so that it does not block the event loop.
import { setImmediate } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import { getTableName, sql } from 'drizzle-orm';
import type { SQLiteTable } from 'drizzle-orm/sqlite-core';
import type { Store } from './database.ts';

const TURN_MS = 8;
const BATCH_ROWS = 50;
const BATCH_CHARS = 200_000;

export interface Scan {
  /** SQL column names. */
  columns: string[];
  /** Receives those columns joined by newlines. */
  test(text: string): boolean;
  signal?: AbortSignal;
}

/** Yields the rowids that pass the test, a few at a time. It also reaches rows that are added meanwhile. */
export async function* scanTable(
  open: () => Sqlite.Database,
  table: string,
  { columns, test, signal }: Scan,
): AsyncGenerator<number[]> {
  const joined = columns.map((name) => `coalesce("${name}", '')`).join(' || char(10) || ');
  const query = `SELECT rowid AS id, ${joined} AS text FROM "${table}" WHERE rowid > ? ORDER BY rowid`;
  let after = 0;
  let turnEnds = performance.now() + TURN_MS;
  for (let more = true; more; ) {
    signal?.throwIfAborted();
    const found: number[] = [];
    let chars = 0;
    more = false;
    for (const { id, text } of open().prepare<[number], { id: number; text: string }>(query).iterate(after)) {
      after = id;
      if (test(text)) {
        found.push(id);
        chars += text.length;
      }
      more = found.length >= BATCH_ROWS || chars >= BATCH_CHARS || performance.now() >= turnEnds;
      if (more) break;
    }
    if (found.length) yield found;
    if (performance.now() < turnEnds) continue;
    await setImmediate();
    turnEnds = performance.now() + TURN_MS;
  }
}

/** Calls `visit` with the rows that pass the test, a batch at a time. */
export async function readMatching<Table extends SQLiteTable>(
  store: Store,
  table: Table,
  scan: Scan,
  visit: (rows: Table['$inferSelect'][]) => void,
): Promise<void> {
  for await (const ids of scanTable(() => store.db.$client, getTableName(table), scan)) {
    const among = sql`rowid in (select value from json_each(${JSON.stringify(ids)}))`;
    visit(store.db.select().from(table).where(among).all() as Table['$inferSelect'][]);
  }
}

/** Like `readMatching`, with a transaction around each few rows. */
export const changeMatching = <Table extends SQLiteTable>(
  store: Store,
  table: Table,
  scan: Scan,
  change: (row: Table['$inferSelect']) => void,
): Promise<void> => readMatching(store, table, scan, (rows) => store.commit(() => rows.forEach(change)));

/** Calls `work` with a few items at a time, and lets other work run between. */
export async function inSlices<Item>(
  items: Item[],
  work: (slice: Item[]) => unknown,
  { size = BATCH_ROWS, signal }: { size?: number; signal?: AbortSignal } = {},
): Promise<void> {
  for (let start = 0; start < items.length; start += size) {
    await setImmediate();
    signal?.throwIfAborted();
    await work(items.slice(start, start + size));
  }
}
