// Sums of calls, tokens and cost, for `/usage` and the monthly statement.
import { count, type SQL, sql } from 'drizzle-orm';
import type { SQLiteColumn } from 'drizzle-orm/sqlite-core';
import type { Client } from '../clients/client.ts';
import { usage } from '../store/client-schema.ts';
import type { spend } from '../store/install-schema.ts';

export const total = (column: SQLiteColumn) => sql<number>`total(${column})`;

export const sumsOf = (table: typeof usage | typeof spend) => ({
  input: total(table.input),
  output: total(table.output),
  cacheRead: total(table.cacheRead),
  cacheWrite: total(table.cacheWrite),
  usd: total(table.usd),
});

export function usageTotals({ db }: Client, which: SQL) {
  const columns = { calls: count(), ...sumsOf(usage) };
  const row = db.select(columns).from(usage).where(which).get();
  return row as NonNullable<typeof row>;
}
