import { count, eq, type SQL, sql } from 'drizzle-orm';
import type { SQLiteColumn } from 'drizzle-orm/sqlite-core';
import type { Client } from '../clients/client.ts';
import { usage } from '../store/client-schema.ts';
import { localDate } from '../util/clock.ts';
import { within } from './caps.ts';

const total = (column: SQLiteColumn) => sql<number>`total(${column})`;

function totals(client: Client, which: SQL) {
  const [row] = client.db
    .select({
      calls: count(),
      input: total(usage.input),
      output: total(usage.output),
      cacheRead: total(usage.cacheRead),
      cacheWrite: total(usage.cacheWrite),
      usd: total(usage.usd),
    })
    .from(usage)
    .where(which)
    .all();
  return row as NonNullable<typeof row>;
}

export type Totals = ReturnType<typeof totals>;

export function usageReport(client: Client, conversation: string | undefined) {
  const today = localDate(client.clock.now(), client.settings.timezone);
  return {
    conversation: conversation ? totals(client, eq(usage.conversation, conversation)) : undefined,
    today: totals(client, within(usage.day, today)),
    month: totals(client, within(usage.day, today.slice(0, 7))),
  };
}
