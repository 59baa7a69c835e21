// Building a query costs several times what running it does, so the frequent ones are built once for all databases.
import type Sqlite from 'better-sqlite3';
import { and, eq, getTableColumns, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/better-sqlite3';
import type { SQLiteColumn, SQLiteTable } from 'drizzle-orm/sqlite-core';
import type { Db, Store } from './database.ts';

export const given = sql.placeholder;

/** The placeholder `limit`. Without the plus, SQLite would recompile the statement each time that it is bound. */
export const boundLimit = sql`+${given('limit')}` as unknown as number;

/** Has no connection, so a query that is not bound to a store fails rather than reach another client's database. */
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

/** Finds the first row that has the given values in `fields`. */
export function finder<Table extends SQLiteTable, Field extends keyof Table['$inferSelect'] & string>(
  table: Table,
  ...fields: Field[]
) {
  const columns = getTableColumns(table);
  const matches = and(...fields.map((field) => eq(columns[field] as SQLiteColumn, given(field))));
  const select = prepared((db) =>
    db
      .select()
      .from(table as SQLiteTable)
      .where(matches),
  );
  return (store: Store, values: Record<Field, string | number>) =>
    select(store).get(values) as Table['$inferSelect'] | undefined;
}

export function inserter<Table extends SQLiteTable>(table: Table, mode?: 'unless present') {
  const insert = preparedFor((db, row: Table['$inferInsert']) => {
    const query = db.insert(table).values(row);
    return mode ? query.onConflictDoNothing() : query;
  });
  return (store: Store, row: Table['$inferInsert']) => insert(store, row).run(row) as Sqlite.RunResult;
}

/** Inserts the row, or overwrites the one that has the same values in `target`. */
export function upserter<Table extends SQLiteTable>(table: Table, ...target: SQLiteColumn[]) {
  const upsert = preparedFor((db, row: Table['$inferInsert']) =>
    db
      .insert(table)
      .values(row)
      .onConflictDoUpdate({ target, set: row as never }),
  );
  return (store: Store, row: Table['$inferInsert']): void => void upsert(store, row).run(row);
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
