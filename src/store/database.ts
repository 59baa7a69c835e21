import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import type { Clock } from '../base/clock.ts';
import { messageOf, UserError } from '../base/errors.ts';
import { packagePath } from './files.ts';

export type Db = BetterSQLite3Database & { $client: Sqlite.Database };

/** One SQLite file. No transaction spans two. */
export interface Store {
  /** The client's id, or `INSTALL`. */
  readonly id: string;
  readonly db: Db;
  readonly clock: Clock;
  /** One durable transaction, after which the worker looks for work here. A nested call joins the outer one. */
  commit<T>(work: () => T): T;
}

export const INSTALL = '';

interface StoreOptions {
  id: string;
  file: string;
  clock: Clock;
  beforeCommit?(): void;
  afterCommit(): void;
}

/** Opens on first use, and again after `close`. */
export class SqliteStore implements Store {
  readonly id: string;
  readonly clock: Clock;
  readonly #options: StoreOptions;
  #db: Db | undefined;

  constructor(options: StoreOptions) {
    this.id = options.id;
    this.clock = options.clock;
    this.#options = options;
  }

  get db(): Db {
    this.#db ??= openDatabase(
      this.#options.file,
      packagePath(`migrations/${this.id === INSTALL ? 'install' : 'client'}`),
    );
    return this.#db;
  }

  commit<T>(work: () => T): T {
    const sqlite = this.db.$client;
    if (sqlite.inTransaction) return work();
    this.#options.beforeCommit?.();
    const result = sqlite.transaction(work).immediate();
    this.#options.afterCommit();
    return result;
  }

  close(): void {
    if (this.#db?.$client.inTransaction) return;
    this.#db?.$client.close();
    this.#db = undefined;
  }
}

export function openDatabase(file: string, migrations: string): Db {
  let sqlite: Sqlite.Database | undefined;
  try {
    sqlite = new Sqlite(file);
    sqlite.pragma('journal_mode = WAL');
    sqlite.pragma('synchronous = FULL');
    sqlite.pragma('secure_delete = ON');
    sqlite.pragma('cache_size = -2000');
    migrate(sqlite, migrations);
    reuseStatements(sqlite);
    return drizzle({ client: sqlite, casing: 'snake_case' });
  } catch (error) {
    sqlite?.close();
    throw new UserError(`Cannot open ${file}: ${messageOf(error)}`, { cause: error });
  }
}

/** `user_version` counts the migrations that a file has had. All that are missing apply together, or none does. */
function migrate(sqlite: Sqlite.Database, folder: string): void {
  const scripts = fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.sql'))
    .sort();
  const version = () => sqlite.pragma('user_version', { simple: true }) as number;
  if (version() > scripts.length) throw new Error('a newer Steward wrote it. Upgrade Steward; the file is unchanged.');
  if (version() === scripts.length) return;
  sqlite
    .transaction(() => {
      for (const name of scripts.slice(version())) sqlite.exec(fs.readFileSync(path.join(folder, name), 'utf8'));
      sqlite.pragma(`user_version = ${scripts.length}`);
    })
    .immediate();
}

const MOST_STATEMENTS = 200;

/** Drizzle compiles a statement for every query, and each holds native memory until it is collected. */
function reuseStatements(sqlite: Sqlite.Database): void {
  const compile = sqlite.prepare.bind(sqlite);
  const statements = new Map<string, Sqlite.Statement>();
  sqlite.prepare = ((source: string) => {
    if (statements.size >= MOST_STATEMENTS) statements.clear();
    const statement = statements.get(source) ?? compile(source);
    statements.set(source, statement);
    return statement;
  }) as typeof sqlite.prepare;
}
