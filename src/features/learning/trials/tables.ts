import { integer, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Audience } from '../../../core/chat/audience.ts';
import { json } from '../../../core/store/common-schema.ts';

/** Paid work of trials and evolution, by a hash of all that went into it, so that nothing is paid for twice. */
export const trialRecords = sqliteTable('trial_records', {
  key: text().primaryKey(),
  /** The trial or search whose budget it came out of. */
  job: text().notNull(),
  audience: text().$type<Audience>().notNull(),
  value: json<unknown>(),
  usd: real().notNull(),
  at: integer().notNull(),
});
