import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { TaskSpec } from '../../core/store/client-schema.ts';
import { json } from '../../core/store/common-schema.ts';

/** One row per subagent. The rows of a `delegate` call are deleted when the last of them ends. */
export const tasks = sqliteTable('tasks', {
  id: integer().primaryKey({ autoIncrement: true }),
  /** The conversation, run and call that wait for it. */
  parent: text().notNull(),
  run: text().notNull(),
  call: integer().notNull(),
  goal: text().notNull(),
  brief: json<TaskSpec>().notNull(),
  sources: json<string[]>().notNull(),
  /** `child` is null until the subagent starts, and `result` until it ends. */
  child: text(),
  result: text(),
});
