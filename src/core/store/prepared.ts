// Building a query costs several times what running it does, so the frequent ones are built once for all databases.
import type Sqlite from 'better-sqlite3';
import { eq, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/better-sqlite3';
import type { SQLiteColumn, SQLiteTable } from 'drizzle-orm/sqlite-core';
import type { Db, Store } from './database.ts';

export const given = sql.placeholder;

/** It has no connection, so a query that is not bound to a store fails, and can never reach another client's. */
const unbound: Db = drizzle({ client: { prepare() {} } as unknown as Sqlite.Database, casing: 'snake_case' });

type Builder<Query> = { prepare(): Query };

export function prepared<Query extends { getQuery(): { sql: string } }>(
  build: (db: Db) => Builder<Query>,
): (store: Store) => Query {
  const bound = new WeakMap<Db, Query>();
  let built: Query | undefined;
  return ({ db }) => {
    const known = bound.get(db);
    if (known) return known;
    built ??= build(unbound).prepare();
    const query = Object.assign(Object.create(Object.getPrototypeOf(built)), built);
    query.stmt = db.$client.prepare(built.getQuery().sql);
    bound.set(db, query);
    return query;
  };
}

/** One query for each set of fields that callers give. `build` gets placeholders in place of their values. */
export function preparedFor<Values extends object, Query extends { getQuery(): { sql: string } }>(
  build: (db: Db, values: Values) => Builder<Query>,
): (store: Store, values: Values) => Query {
  const shapes = new Map<string, (store: Store) => Query>();
  return (store, values) => {
    const fields = Object.entries(values).filter(([, value]) => value !== undefined);
    // Through a placeholder, a JSON column would store null as the text "null".
    const shape = fields.map(([name, value]) => (value === null ? `${name}=null` : name)).join();
    let query = shapes.get(shape);
    if (!query) {
      const slots = Object.fromEntries(fields.map(([name, value]) => [name, value === null ? null : given(name)]));
      query = prepared((db) => build(db, slots as Values));
      shapes.set(shape, query);
    }
    return query(store);
  };
}

export function inserter<Table extends SQLiteTable>(table: Table): (store: Store, row: Table['$inferInsert']) => void {
  const insert = preparedFor((db, row: Table['$inferInsert']) => db.insert(table).values(row));
  return (store, row) => void insert(store, row).run(row);
}

/** Changes the rows that have that value in `column`. */
export function updater<Table extends SQLiteTable>(table: Table, column: SQLiteColumn) {
  type Change = Partial<Table['$inferSelect']>;
  const update = preparedFor((db, change: Change) =>
    db
      .update(table)
      .set(change as never)
      .where(eq(column, given('$key'))),
  );
  return (store: Store, key: string | number, change: Change): void =>
    void update(store, change).run({ ...change, $key: key });
}

/** Deletes the rows that have that value in `column`. */
export function deleter(column: SQLiteColumn): (store: Store, key: string | number) => void {
  const remove = prepared((db) => db.delete(column.table).where(eq(column, given('key'))));
  return (store, key) => void remove(store).run({ key });
}
