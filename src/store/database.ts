import Sqlite from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import type { Clock } from '../base/clock.ts';
import { messageOf, UserError } from '../base/errors.ts';
import { packagePath } from './files.ts';
import { migrate } from './migrations.ts';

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
  #options: StoreOptions;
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

  /** Work that still holds this store finds it empty from now on, and nothing that it writes is kept. */
  abandon(): void {
    this.close();
    this.#options = { id: this.id, file: ':memory:', clock: this.clock, afterCommit() {} };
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

/**
 * Erased rows stay in the write-ahead log until it is emptied. A backup that is reading it is not waited for, since
 * that would stall the bot: this throws, and the caller tries again.
 */
export function emptyLog({ db: { $client: sqlite } }: Store): void {
  const patience = sqlite.pragma('busy_timeout', { simple: true });
  sqlite.pragma('busy_timeout = 0');
  try {
    if (sqlite.pragma('wal_checkpoint(TRUNCATE)', { simple: true })) throw new Error('The database is being read');
  } finally {
    sqlite.pragma(`busy_timeout = ${patience}`);
  }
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
