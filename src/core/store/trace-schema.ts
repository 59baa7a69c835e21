// What a run did, beyond its row in `runs`, its paid calls in `usage` and its cards in `approvals`.
import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Audience } from '../chat/audience.ts';
import { json } from './common-schema.ts';

/** It holds nobody's words: a call's first argument and its result are in `history`, where they can be erased. */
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

/** The snapshots that prompts have held, by the hash in a run's `memory@hash`. */
export const memoryVersions = sqliteTable('memory_versions', {
  hash: text().primaryKey(),
  /** Of the first conversation that had it. */
  audience: text().$type<Audience>().notNull(),
  lines: json<string[]>().notNull(),
  at: integer().notNull(),
});
