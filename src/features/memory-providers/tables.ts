import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Audience } from '../../core/chat/audience.ts';
import { json } from '../../core/store/common-schema.ts';
import type { Address } from '../../core/util/ids.ts';

/** One audience's copy at an external memory provider. The row holds no text: what is sent is read from `history`. */
export const providerSpaces = sqliteTable('provider_spaces', {
  /** What the provider calls it. */
  name: text().primaryKey(),
  audience: text().$type<Audience>().notNull(),
  /** A digest of the home, the client and the provider's address. */
  place: text().notNull(),
  /** The provider's settings, so that the space can be deleted after the client stops using that provider. */
  settings: json<unknown>().notNull(),
  /** Only a live space is read or written. A deleted one is deleted once more, in case a write arrived late. */
  state: text().$type<'live' | 'retired' | 'deleted'>().notNull(),
  /** The last history row that was sent, and the first message among them. */
  sentRow: integer().notNull().default(0),
  firstMessage: integer(),
  /** The people to notify once it is deleted. */
  waiting: json<Address[]>().notNull(),
  failures: integer().notNull().default(0),
  dueAt: integer().notNull().default(0),
  createdAt: integer().notNull(),
});
