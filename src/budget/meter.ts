// Every paid call goes through here: the caps are checked before it, and its cost is recorded after it.
import { between, type SQL, sql, sum } from 'drizzle-orm';
import type { SQLiteColumn } from 'drizzle-orm/sqlite-core';
import { localDate } from '../base/clock.ts';
import type { Client } from '../clients/client.ts';
import { providerOf } from '../clients/models.ts';
import type { Budget, CommonSettings, InstallSettings, Price } from '../clients/settings.ts';
import { type Answer, type Model, ModelError, type ModelRequest, type Usage } from '../models/model.ts';
import { usage } from '../store/client-schema.ts';
import type { Store } from '../store/database.ts';
import { spend } from '../store/install-schema.ts';

export interface Purpose {
  purpose: string;
  conversation?: string;
  run?: string;
}

/** One client's way to the model. It fails with a `ModelError` or a `CapReached`. */
export type MeteredModel = (request: ModelRequest, purpose: Purpose) => Promise<Answer>;

export interface Cap {
  of: 'client' | 'install';
  key: keyof Budget;
  usd: number;
  /** The day or the month that it holds for. */
  period: string;
}

export class CapReached extends Error {
  override name = 'CapReached';
  constructor(readonly cap: Cap) {
    super(`The ${cap.of}'s ${cap.key} is spent`);
  }
}

const FREE: Price = { input: 0, output: 0, cache_read: 0, cache_write: 0 };

/** A dated snapshot costs what its model costs. */
export function priceOf(settings: CommonSettings, model: string): Price | undefined {
  const listed = [model, model.replace(/-\d{8}$/, '')].find((name) => Object.hasOwn(settings.prices, name));
  if (listed) return settings.prices[listed];
  return providerOf(settings, model)?.free ? FREE : undefined;
}

/** A model with no price counts as the dearest, so that caps still hold. */
export function costOf(settings: CommonSettings, model: string, used: Usage): number {
  const at = (price: Price) =>
    (used.input * price.input +
      used.output * price.output +
      used.cacheRead * price.cache_read +
      used.cacheWrite * price.cache_write) /
    1e6;
  const price = priceOf(settings, model);
  const tokens = price ? at(price) : Math.max(0, ...Object.values(settings.prices).map(at));
  return tokens + (used.searches ?? 0) * settings.web.search_usd;
}

/** Matches the days of a `YYYY-MM-DD` or a `YYYY-MM`. */
export const within = (day: SQLiteColumn, period: string): SQL => between(day, period, `${period}-31`);

function spentIn(store: Store, table: typeof usage | typeof spend, period: string): number {
  const row = store.db
    .select({ usd: sum(table.usd) })
    .from(table)
    .where(within(table.day, period))
    .get();
  return Number(row?.usd ?? 0);
}

function reached(
  of: Cap['of'],
  store: Store,
  settings: { budget: Budget; timezone: string },
  share = 1,
): Cap | undefined {
  const today = localDate(store.clock.now(), settings.timezone);
  const periods = [
    ['monthly_usd', today.slice(0, 7)],
    ['daily_usd', today],
  ] as const;
  for (const [key, period] of periods) {
    const usd = settings.budget[key];
    // Sums of cents are not exact in binary.
    if (usd !== undefined && spentIn(store, of === 'client' ? usage : spend, period) >= usd * share - 1e-9) {
      return { of, key, usd, period };
    }
  }
  return undefined;
}

const NEAR = 0.8;

/** Work that nobody waits for leaves the last of a budget to people. */
export const nearsCap = (client: Client): boolean =>
  Boolean(
    reached('client', client, client.settings, NEAR) ??
      reached('install', client.library.parent.store, client.library.parent.settings, NEAR),
  );

interface Install {
  store: Store;
  settings(): InstallSettings;
  onCapReached(client: Client, cap: Cap, purpose: Purpose): void;
}

const NO_TOKENS: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** For a paid call that is not priced by the token, such as an image. It fails with a `CapReached` before `work` starts. */
export type Payer = <T>(service: string, usd: number, purpose: Purpose, work: () => Promise<T>) => Promise<T>;

export function meter(install: Install, client: Client, model: Model): { model: MeteredModel; pay: Payer } {
  function check(purpose: Purpose): void {
    const cap = reached('client', client, client.settings) ?? reached('install', install.store, install.settings());
    if (!cap) return;
    install.onCapReached(client, cap, purpose);
    throw new CapReached(cap);
  }

  function record(name: string, used: Usage, purpose: Purpose, usd = costOf(client.settings, name, used)): void {
    const at = client.clock.now();
    const day = localDate(at, client.settings.timezone);
    client.commit(() =>
      client.db
        .insert(usage)
        .values({ at, day, model: name, usd, ...used, ...purpose })
        .run(),
    );
    install.store.db
      .insert(spend)
      .values({ day: localDate(at, install.settings().timezone), client: client.id, usd })
      .onConflictDoUpdate({ target: [spend.day, spend.client], set: { usd: sql`${spend.usd} + ${usd}` } })
      .run();
  }

  return {
    async model(request, purpose) {
      check(purpose);
      const answer = await model(request).catch((error: unknown) => {
        if (error instanceof ModelError && error.details.usage) record(request.model, error.details.usage, purpose);
        throw error;
      });
      record(request.model, answer.usage, purpose);
      return answer;
    },
    async pay(service, usd, purpose, work) {
      check(purpose);
      const result = await work();
      record(service, NO_TOKENS, purpose, usd);
      return result;
    },
  };
}
