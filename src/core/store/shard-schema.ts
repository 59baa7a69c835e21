// The messages and tables that connect a gateway and its workers. Each has these tables in its own steward.db.
import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { ChatTarget, ClientEvent, PersonEvent, ReactionEvent, ReadersChange } from '../chat/events.ts';
import type { Address } from '../util/ids.ts';
import { json, type OutboxMessage } from './common-schema.ts';
import type { Store } from './database.ts';

/** The gateway's name as a shard. It owns the clients that no worker does. */
export const GATEWAY = '';

export type ForWorker =
  | { kind: 'event'; client: string; event: ClientEvent }
  | { kind: 'reaction'; event: ReactionEvent }
  | { kind: 'moved'; client: string; from: Address; to: Address }
  | { kind: 'readers'; change: ReadersChange }
  /** That move succeeded, so this shard can delete its copy. */
  | { kind: 'retire'; client: string; move: string }
  /** That move failed, so its archive can be deleted. */
  | { kind: 'discard'; client: string; move: string }
  /** The client was erased at the gateway. */
  | { kind: 'erased'; id: string; name: string; channels: Address[] };

/** What the gateway routes to a client's home. */
export type Routed = Extract<ForWorker, { kind: 'event' | 'reaction' | 'moved' | 'readers' }>;

/** What a worker sends to the gateway, by kind. A feature adds its own kinds with `declare module`. */
export interface GatewayMessages {
  /** A command that only the gateway can carry out. */
  order: { client: string; event: PersonEvent };
  /** A card for the install's outbox, posted unless the gateway has had one on that topic. */
  card: { topic: string; places: ChatTarget[]; post: OutboxMessage };
  readers: { change: ReadersChange };
  /** An approved edit of a file that every shard has a copy of. Null is no file. */
  file: { path: string; before: string | null; after: string | null };
}

export type ForGateway = {
  [Kind in keyof GatewayMessages]: { kind: Kind } & GatewayMessages[Kind];
}[keyof GatewayMessages];

/** Messages for another home, kept until that home confirms its commit. */
export const spool = sqliteTable(
  'spool',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    key: text().notNull(),
    shard: text().notNull(),
    message: json<ForWorker | ForGateway>().notNull(),
  },
  (table) => [index('spool_shard').on(table.shard)],
);

/** Where each client's data is, if that is not with the gateway. `shard` in client.yaml says where it should be. */
export const placements = sqliteTable('placements', {
  client: text().primaryKey(),
  shard: text().notNull(),
});

export const shards = sqliteTable('shards', {
  name: text().primaryKey(),
  /** The home's id, so that an empty home cannot take the place of one that holds clients. */
  home: text().notNull(),
  /** The shared skills that its clients' schedules rely on. */
  scheduled: json<string[]>().notNull(),
});

export const allShards = ({ db }: Store) => db.select().from(shards).all();
