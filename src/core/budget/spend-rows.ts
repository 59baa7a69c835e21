// At a gateway, what a worker reports is kept as `<client>/<shard>`, and its unspent lease as `/<shard>`.
// While the worker is silent its lease is `/<shard>/lost`, which counts as spent: it may have been.
import { notLike, sql } from 'drizzle-orm';
import { spend } from '../store/install-schema.ts';

export const clientOfRow = sql<string>`substr(${spend.client}, 1, instr(${spend.client} || '/', '/') - 1)`;

/** Excludes leases, which count against a cap but have not been spent. */
export const isNotLease = notLike(spend.client, '/%');

export const LOST_LEASE_SUFFIX = '/lost';

/** Matches the lease of a responsive worker, which will soon be spent or returned. */
export const isLiveLease = sql`${spend.client} like '/%' and instr(substr(${spend.client}, 2), '/') = 0`;
