// The money that this process's calls in flight may still spend, and the calls that wait for some of it.

import type { Store } from '../store/database.ts';
import { type Clock, SECOND } from '../util/clock.ts';

/** What a cap covers. */
export type CapScope = 'install' | `client:${string}` | `run:${string}`;

interface Reservation {
  id: string;
  usd: number;
  scopes: CapScope[];
}

/** A waiting call looks again this often, to notice a pause, a raised cap, a new day or another shard's progress. */
const RECHECK_EVERY = SECOND;

class Reservations {
  readonly #clock: Clock;
  readonly #held = new Map<string, Reservation>();
  readonly #totals = new Map<CapScope, { usd: number; calls: number }>();
  /** By call id, the longest waiting first. */
  readonly #waiting = new Map<string, { scope: CapScope; wake(): void }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  total(scope: CapScope): number {
    return this.#totals.get(scope)?.usd ?? 0;
  }

  has(id: string): boolean {
    return this.#held.has(id);
  }

  add(reservation: Reservation): void {
    this.#held.set(reservation.id, reservation);
    for (const scope of reservation.scopes) this.#count(scope, reservation.usd, 1);
  }

  release(id: string): void {
    const reservation = this.#held.get(id);
    if (!reservation) return;
    this.#held.delete(id);
    for (const scope of reservation.scopes) {
      this.#count(scope, -reservation.usd, -1);
      this.#wakeFirst(scope);
    }
  }

  /** Resolves when the call should check the caps again. It keeps its place in the line until `stopWaiting`. */
  wait(id: string, scope: CapScope, signal: AbortSignal | undefined): Promise<void> {
    const before = this.#waiting.get(id)?.scope;
    return new Promise((resolve) => {
      const wake = () => {
        cancel();
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const cancel = this.#clock.after(RECHECK_EVERY, wake);
      signal?.addEventListener('abort', wake);
      this.#waiting.set(id, { scope, wake });
      if (before && before !== scope) this.#wakeFirst(before);
      if (signal?.aborted) wake();
    });
  }

  /** Each call that stops waiting wakes the next, so that one release does not wake hundreds at once. */
  stopWaiting(id: string): void {
    const scope = this.#waiting.get(id)?.scope;
    this.#waiting.delete(id);
    if (scope) this.#wakeFirst(scope);
  }

  #count(scope: CapScope, usd: number, calls: number): void {
    const total = this.#totals.get(scope) ?? { usd: 0, calls: 0 };
    // Dropping the total with its last call keeps rounding errors from adding up.
    if (total.calls + calls === 0) this.#totals.delete(scope);
    else this.#totals.set(scope, { usd: total.usd + usd, calls: total.calls + calls });
  }

  #wakeFirst(scope: CapScope): void {
    for (const waiter of this.#waiting.values()) {
      if (waiter.scope !== scope) continue;
      waiter.wake();
      return;
    }
  }
}

const byInstall = new WeakMap<Store, Reservations>();

export function reservationsOf(install: Store): Reservations {
  const reservations = byInstall.get(install) ?? new Reservations(install.clock);
  byInstall.set(install, reservations);
  return reservations;
}
