import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Address } from '../../core/util/ids.ts';

export const pairings = sqliteTable('pairings', {
  code: text().primaryKey(),
  person: text().$type<Address>().notNull().unique(),
  name: text().notNull(),
  at: integer().notNull(),
});
