// At a gateway, what a worker reports is kept as `<client>/<shard>`, and its unspent lease as `/<shard>`.
import { notLike, sql } from 'drizzle-orm';
import { spend } from '../store/install-schema.ts';

export const clientOfRow = sql<string>`substr(${spend.client}, 1, instr(${spend.client} || '/', '/') - 1)`;

/** A lease counts against a cap, but nobody has spent it. */
export const isNoLease = notLike(spend.client, '/%');
