import { sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** A salted hash of each imported item, so that a second import does not bring back what was deleted since. */
export const imported = sqliteTable('imported', { key: text().primaryKey() });
