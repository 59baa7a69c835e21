// The install's budget, across homes. The gateway counts what it has leased as spent, so no two homes spend the same dollar.
// In its `spend` table a worker's rows are `<client>/<shard>`, and what is leased and unspent is `/<shard>`.
import { eq, gte, sql } from 'drizzle-orm';
import { DAY, localDate, MINUTE } from '../base/clock.ts';
import { type Cap, capsOf, isSpent } from '../budget/caps.ts';
import type { Directory } from '../clients/directory.ts';
import { ModelError } from '../models/model.ts';
import { spend } from '../store/install-schema.ts';

type Spent = typeof spend.$inferInsert;

export interface Account {
  /** The rows that have changed since the gateway last heard. */
  spent: Spent[];
  unspent: number;
}

export type Grant = { usd: number } | { cap: Cap };

/** Of the tightest cap. It is also the most that a dead worker can keep from the others. */
const SLICE = 0.05;
const RETURN_AFTER = MINUTE;
const REPORTED_FOR = 93 * DAY;

const dayOf = ({ clock, settings }: Directory, ago = 0) => localDate(clock.now() - ago, settings.install.timezone);

/** On the gateway. */
export function noteAccount(directory: Directory, shard: string, { spent, unspent }: Account): void {
  const { install } = directory;
  const { db } = install;
  const leased = eq(spend.client, `/${shard}`);
  const [known] = db.select().from(spend).where(leased).all();
  const day = dayOf(directory);
  // An erased client's spending is counted already, with no name.
  const news = spent.filter(({ client }) => directory.settings.clients.has(client));
  if (news.length === 0 && (known?.usd ?? 0) === unspent && (known?.day ?? day) === day) return;
  install.commit(() => {
    db.delete(spend).where(leased).run();
    for (const row of [...news, ...(unspent ? [{ day, client: '', usd: unspent }] : [])]) {
      const set = { ...row, client: `${row.client}/${shard}` };
      db.insert(spend)
        .values(set)
        .onConflictDoUpdate({ target: [spend.day, spend.client], set })
        .run();
    }
  });
}

/** On the gateway. */
export function grantLease(directory: Directory, shard: string, account: Account): Grant {
  noteAccount(directory, shard, { ...account, unspent: 0 });
  const caps = capsOf(directory.library);
  const cap = caps.find((one) => isSpent(one));
  if (cap) return { cap };
  const usd = Math.min(...caps.flatMap((one) => [one.usd - one.spent, one.usd * SLICE]), caps.length ? Infinity : 1);
  noteAccount(directory, shard, { spent: [], unspent: usd });
  return { usd };
}

/** On a worker. A lease is not stored: a worker that restarts has none, and so gives it back. */
export class Lease {
  readonly #directory: Directory;
  readonly #told = new Map<string, string>();
  /** It holds for one day, and for the caps under which it was given. */
  #held: { terms: string; upTo: number } | undefined;
  #usedAt = 0;

  constructor(directory: Directory) {
    this.#directory = directory;
  }

  get #terms(): string {
    return JSON.stringify([dayOf(this.#directory), this.#directory.settings.install.budget]);
  }

  #spentToday(): number {
    const today = eq(spend.day, dayOf(this.#directory));
    const usd = sql<number>`total(${spend.usd})`;
    return this.#directory.install.db.select({ usd }).from(spend).where(today).get()?.usd ?? 0;
  }

  #unspent = (): number => (this.#held?.terms === this.#terms ? Math.max(0, this.#held.upTo - this.#spentToday()) : 0);

  /** Whether a paid call may be made without asking the gateway. */
  get covered(): boolean {
    const { budget } = this.#directory.settings.install;
    if (budget.daily_usd === undefined && budget.monthly_usd === undefined) return true;
    this.#usedAt = this.#directory.clock.now();
    return this.#unspent() > 1e-9;
  }

  /** Deletes a client's rows, and keeps what is left of the lease as it was. */
  forget(client: string): void {
    const before = this.#spentToday();
    this.#directory.install.db.delete(spend).where(eq(spend.client, client)).run();
    if (this.#held) this.#held.upTo -= before - this.#spentToday();
  }

  /** Gives the gateway the account. `mayReturn` lets go of a lease that has lain unused. One call at a time. */
  async report<T>(tell: (account: Account) => Promise<T>, mayReturn = false): Promise<T> {
    const { install, clock } = this.#directory;
    if (mayReturn && clock.now() - this.#usedAt > RETURN_AFTER) this.#held = undefined;
    const from = dayOf(this.#directory, this.#told.has('') ? DAY : REPORTED_FOR);
    const rows = install.db.select().from(spend).where(gte(spend.day, from)).all();
    const keyOf = ({ day, client }: Spent) => `${day} ${client}`;
    const spent = rows.filter((row) => this.#told.get(keyOf(row)) !== JSON.stringify(row));
    const told = new Map([['', ''], ...rows.map((row) => [keyOf(row), JSON.stringify(row)] as const)]);
    // After a silence, any day's rows may be news.
    this.#told.clear();
    const answer = await tell({ spent, unspent: this.#unspent() });
    for (const [key, row] of told) this.#told.set(key, row);
    return answer;
  }

  /** Returns the cap that is reached, if the gateway has nothing left to give. One call at a time. */
  async renew(ask: (account: Account) => Promise<Grant>): Promise<Cap | undefined> {
    if (this.covered) return undefined;
    const [terms, before] = [this.#terms, this.#spentToday()];
    const grant = await this.report(ask).catch(() => {
      throw new ModelError('passing', "The gateway, which holds the install's budget, does not answer.");
    });
    if ('cap' in grant) return grant.cap;
    this.#held = { terms, upTo: before + grant.usd };
    return undefined;
  }
}
