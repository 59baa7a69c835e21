import { real, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** The sum of a client's `usage` for each day, so that checking a cap reads a month in 31 rows. */
export const usageDays = sqliteTable('usage_days', {
  /** In the client's time zone. */
  day: text().primaryKey(),
  usd: real().notNull(),
});
