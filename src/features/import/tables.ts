import { sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** A salted hash of each thing that `steward import` brought, so that what was since deleted does not come back. */
export const imported = sqliteTable('imported', { key: text().primaryKey() });
