import { integer, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Audience } from '../../../core/chat/audience.ts';
import { json } from '../../../core/store/common-schema.ts';

/** The results of paid trial and evolution work, keyed by a hash of the inputs, so that nothing is paid for twice. */
export const trialRecords = sqliteTable('trial_records', {
  key: text().primaryKey(),
  /** The trial or evolution that paid for it. */
  job: text().notNull(),
  audience: text().$type<Audience>().notNull(),
  value: json<unknown>(),
  usd: real().notNull(),
  at: integer().notNull(),
});
