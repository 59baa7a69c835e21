// At a gateway, what a worker reports is kept as `<client>/<shard>`, and its unspent lease as `/<shard>`.
// While the worker is silent its lease is `/<shard>/lost`, which counts as spent: it may have been.
import { notLike, sql } from 'drizzle-orm';
import { spend } from '../store/install-schema.ts';

export const clientOfRow = sql<string>`substr(${spend.client}, 1, instr(${spend.client} || '/', '/') - 1)`;

/** A lease counts against a cap, but nobody has spent it. */
export const isNoLease = notLike(spend.client, '/%');

export const LOST = '/lost';

/** Its worker will soon spend it or give it back, so it is worth waiting for. */
export const isLiveLease = sql`${spend.client} like '/%' and instr(substr(${spend.client}, 2), '/') = 0`;
