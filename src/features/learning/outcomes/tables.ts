// Skill use and feedback for each run, in client.db. These tables hold ids, and no text from a conversation.
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import type { Vote } from '../../../core/chat/events.ts';
import type { Address } from '../../../core/util/ids.ts';

/** A task's id is the id of its first run. */
export const skillUses = sqliteTable(
  'skill_uses',
  {
    task: text().notNull(),
    skill: text().notNull(),
    /** The short hash. */
    version: text().notNull(),
    at: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.task, table.skill, table.version] }),
    index('skill_uses_time').on(table.skill, table.at),
    index('skill_uses_version').on(table.skill, table.version, table.at),
  ],
);

/** Only a person's latest vote on a task counts. Rejected tool calls are in `approvals`. */
export const feedback = sqliteTable(
  'feedback',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    run: text().notNull(),
    person: text().$type<Address>().notNull(),
    /** Which reaction, command, message or card. */
    source: text().notNull(),
    /** Null once taken back. */
    kind: text().$type<Vote | 'correction' | 'rejection'>(),
    at: integer().notNull(),
  },
  (table) => [uniqueIndex('feedback_run').on(table.run, table.person, table.source)],
);
