// Every paid call goes through here: the caps are checked before it, and its cost is recorded after it.
import { sql } from 'drizzle-orm';
import type { SQLiteColumn } from 'drizzle-orm/sqlite-core';
import { localDate } from '../base/clock.ts';
import type { Client } from '../clients/client.ts';
import { KNOWN_PRICES } from '../clients/config/prices.ts';
import { providerOf } from '../clients/models.ts';
import type { CommonSettings, InstallSettings, Price } from '../clients/settings.ts';
import { type Answer, type Model, ModelError, type ModelRequest, type Usage } from '../models/model.ts';
import { splitModel } from '../models/names.ts';
import { presetAt } from '../models/presets.ts';
import { usage, usageDays } from '../store/client-schema.ts';
import type { Store } from '../store/database.ts';
import { spend } from '../store/install-schema.ts';
import { given, inserter, prepared, preparedFor } from '../store/prepared.ts';
import { writeSoon } from '../store/write-soon.ts';
import { type Cap, capsOver, isSpent, NEAR, type RunCap, spentRunCap } from './caps.ts';
import { pauseOf } from './pause.ts';

export interface Purpose {
  purpose: string;
  conversation?: string;
  run?: string;
  /** Stores the answer in the transaction that records its cost, which spares the reply a sync of the disk. */
  keep?(answer: Answer): void;
}

/** One client's way to the model. It fails with a `ModelError` or a `CapReached`. */
export type MeteredModel = (request: ModelRequest, purpose: Purpose) => Promise<Answer>;

/** A paid call was not made. A pause is a cap of nothing. */
export class CapReached extends Error {
  override name = 'CapReached';
  constructor(readonly cap: Cap | RunCap | { of: 'pause' }) {
    super(
      cap.of === 'pause'
        ? 'Work was paused, so the call was not made'
        : `The ${cap.of}'s ${'key' in cap ? cap.key : 'run_usd'} is spent`,
    );
  }
}

const FREE: Price = { input: 0, output: 0, cache_read: 0, cache_write: 0, tiers: [] };

/** A dated snapshot costs what its model costs, and a preset's host what the preset does, under any name. */
export function priceOf(settings: CommonSettings, model: string): Price | undefined {
  const provider = providerOf(settings, model);
  const { provider: name = '', id } = splitModel(model);
  const preset = provider && !provider.free && (presetAt(provider.url) ?? name).replace(/-cn$/, '');
  const listed = [model, ...(preset ? [`${preset}/${id}`] : [])]
    .flatMap((one) => [one, one.replace(/-(\d{8}|\d{4}-\d\d-\d\d)$/, '')])
    .find((one) => Object.hasOwn(settings.prices, one));
  const price = listed === undefined ? undefined : settings.prices[listed];
  // Only a price that someone configured outranks `free`.
  return provider?.free && (!listed || price === KNOWN_PRICES[listed]) ? FREE : price;
}

/** A model with no price counts as the dearest, so that caps still hold. */
export function costOf(settings: CommonSettings, model: string, used: Usage): number {
  const prompt = used.input + used.cacheRead + used.cacheWrite;
  const at = (price: Price) => {
    const { input, output, cache_read, cache_write } = price.tiers.findLast(({ above }) => prompt > above) ?? price;
    return (
      (used.input * input + used.output * output + used.cacheRead * cache_read + used.cacheWrite * cache_write) / 1e6
    );
  };
  const price = priceOf(settings, model);
  const tokens = price ? at(price) : Math.max(0, ...Object.values(settings.prices).map(at));
  return tokens + (used.searches ?? 0) * settings.web.search_usd;
}

/** Work that nobody waits for leaves the last of a budget to people. */
export const nearsCap = (client: Client): boolean => capsOver(client).some((cap) => isSpent(cap, NEAR));

interface Install {
  store: Store;
  settings(): InstallSettings;
  /** On a worker: the install's cap, if the gateway has none of it left to lease. */
  lease?(): Promise<Cap | undefined>;
  /** The cap is near, or spent. */
  onCap(client: Client, cap: Cap, purpose: Purpose): void;
}

type Bill = typeof usage.$inferInsert & Usage;

const NO_TOKENS: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

const plus = (column: SQLiteColumn, name: string) => sql`${column} + ${given(name)}`;

const SUMMED = ['usd', 'calls', 'input', 'output', 'cacheRead', 'cacheWrite'] as const;

const addUsage = inserter(usage);
const addToDay = prepared((db) =>
  db
    .insert(usageDays)
    .values({ day: given('day'), usd: given('usd') })
    .onConflictDoUpdate({ target: usageDays.day, set: { usd: plus(usageDays.usd, 'usd') } }),
);
const addSpend = preparedFor((db, row: typeof spend.$inferInsert) =>
  db
    .insert(spend)
    .values(row)
    .onConflictDoUpdate({
      target: [spend.day, spend.client],
      set: Object.fromEntries(SUMMED.map((name) => [name, plus(spend[name], name)])),
    }),
);

/** For a paid call that is not priced by the token, such as an image. It fails with a `CapReached` before `work` starts. */
export type Payer = <T>(service: string, usd: number, purpose: Purpose, work: () => Promise<T>) => Promise<T>;

export function meter(install: Install, client: Client, model: Model): { model: MeteredModel; pay: Payer } {
  async function check(purpose: Purpose): Promise<void> {
    const denied = install.lease && (await install.lease());
    if (pauseOf(client)) throw new CapReached({ of: 'pause' });
    const cap = capsOver(client).find((one) => isSpent(one)) ?? denied;
    if (cap) install.onCap(client, cap, purpose);
    const reached = cap ?? spentRunCap(client, purpose.run);
    if (reached) throw new CapReached(reached);
  }

  function billOf(model: string, used: Usage, purpose: Purpose, usd = costOf(client.settings, model, used)): Bill {
    const at = client.clock.now();
    return { at, day: localDate(at, client.settings.timezone), model, usd, ...used, ...purpose };
  }

  function chargeClient(bill: Bill, alongside?: () => void): void {
    client.commit(() => {
      addUsage(client, bill);
      addToDay(client).run({ day: bill.day, usd: bill.usd });
      alongside?.();
    });
  }

  function record(bill: Bill, purpose: Purpose): void {
    chargeClient(bill);
    chargeInstall(bill);
    warnIfNear(purpose);
  }

  async function recordAndKeep(bill: Bill, purpose: Purpose, keep: () => void): Promise<void> {
    try {
      chargeClient(bill, keep);
    } catch (error) {
      // An answer that cannot be kept was paid for all the same.
      record(bill, purpose);
      throw error;
    }
    // The reply leaves first.
    await writeSoon(install.store, () => chargeInstall(bill));
    warnIfNear(purpose);
  }

  function chargeInstall({ at, usd, input, output, cacheRead, cacheWrite }: Bill): void {
    const day = localDate(at, install.settings().timezone);
    const row = { day, client: client.id, usd, calls: 1, input, output, cacheRead, cacheWrite };
    addSpend(install.store, row).run(row);
  }

  function warnIfNear(purpose: Purpose): void {
    // One that is spent is told of when it stops something.
    for (const cap of capsOver(client)) if (isSpent(cap, NEAR) && !isSpent(cap)) install.onCap(client, cap, purpose);
  }

  return {
    async model(request, purpose) {
      await check(purpose);
      const answer = await model(request).catch((error: unknown) => {
        if (error instanceof ModelError && error.details.usage)
          record(billOf(request.model, error.details.usage, purpose), purpose);
        throw error;
      });
      const bill = billOf(request.model, answer.usage, purpose);
      if (purpose.keep) await recordAndKeep(bill, purpose, () => purpose.keep?.(answer));
      else record(bill, purpose);
      return answer;
    },
    async pay(service, usd, purpose, work) {
      await check(purpose);
      const result = await work();
      record(billOf(service, NO_TOKENS, purpose, usd), purpose);
      return result;
    },
  };
}
