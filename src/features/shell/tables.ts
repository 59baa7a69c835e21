import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Sender } from '../../core/chat/events.ts';
import { json } from '../../core/store/common-schema.ts';

/** Commands that are running in the background. */
export const backgroundCommands = sqliteTable('background_commands', {
  id: text().primaryKey(),
  conversation: text().notNull(),
  run: text().notNull(),
  requesters: json<Sender[]>().notNull(),
  command: text().notNull(),
  at: integer().notNull(),
});
