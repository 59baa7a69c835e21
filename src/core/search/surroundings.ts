import { and, asc, desc, eq, sql } from 'drizzle-orm';
import type { Audience } from '../chat/audience.ts';
import { history } from '../store/client-schema.ts';
import type { Store } from '../store/database.ts';
import type { HistoryRow } from '../store/history.ts';
import { given, prepared } from '../store/prepared.ts';

const byId = prepared((db) =>
  db
    .select()
    .from(history)
    .where(eq(history.id, given('id'))),
);

export function visibleRow(store: Store, id: number, audiences: Audience[]): HistoryRow | undefined {
  const row = byId(store).get({ id });
  return row && audiences.includes(row.audience) ? row : undefined;
}

export function surroundings(store: Store, id: number, audiences: Audience[], each: number): HistoryRow[] {
  const row = visibleRow(store, id, audiences);
  if (!row) return [];
  const side = (comparison: '<' | '>', order: typeof asc) =>
    store.db
      .select()
      .from(history)
      .where(
        and(
          eq(history.channel, row.channel),
          eq(history.thread, row.thread),
          eq(history.audience, row.audience),
          sql`(${history.at}, ${history.id}) ${sql.raw(comparison)} (${row.at}, ${row.id})`,
        ),
      )
      .orderBy(order(history.at), order(history.id))
      .limit(Math.max(0, Math.floor(each)))
      .all();
  return [...side('<', desc).reverse(), row, ...side('>', asc)];
}
