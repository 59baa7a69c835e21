import { sql } from 'drizzle-orm';
import type { Db, Store } from './database.ts';

export const given = sql.placeholder;

/** Builds a query once for each open database. Building one costs several times what running it does. */
export function prepared<Query>(build: (db: Db) => { prepare(): Query }): (store: Store) => Query {
  const built = new WeakMap<Db, Query>();
  return ({ db }) => {
    const query = built.get(db) ?? build(db).prepare();
    built.set(db, query);
    return query;
  };
}
