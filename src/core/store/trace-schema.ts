// What a run did, beyond its row in `runs`, its paid calls in `usage` and its cards in `approvals`.
import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** Holds no message text: a call's first argument and its result are in `history`, where they can be erased. */
export const toolTrace = sqliteTable(
  'tool_trace',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    run: text().notNull(),
    tool: text().notNull(),
    state: text().$type<'done' | 'failed' | 'refused' | 'waiting'>().notNull(),
    history: integer(),
    ms: integer().notNull(),
    /** When it ended. */
    at: integer().notNull(),
  },
  (table) => [index('tool_trace_run').on(table.run)],
);
