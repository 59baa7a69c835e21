import { type Clock, SECOND } from './clock.ts';

/** Timers pause while the machine sleeps, so the wall clock is checked at least this often. */
const MAX_WAIT = 5 * SECOND;

/** One wake-up time for each id, on a single timer. */
export class Alarms {
  readonly #times = new Map<string, number>();
  readonly #clock: Clock;
  readonly #wake: (id: string) => void;
  #timer: { at: number; cancel(): void } | undefined;

  constructor(clock: Clock, wake: (id: string) => void) {
    this.#clock = clock;
    this.#wake = wake;
  }

  set(id: string, at: number): void {
    if (!Number.isFinite(at)) {
      this.#times.delete(id);
      return;
    }
    this.#times.set(id, at);
    this.#scheduleBy(at);
  }

  stop(): void {
    this.#times.clear();
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  #scheduleBy(at: number): void {
    if (this.#timer && this.#timer.at <= at) return;
    this.#timer?.cancel();
    const now = this.#clock.now();
    const wait = Math.min(Math.max(at - now, 0), MAX_WAIT);
    this.#timer = { at: now + wait, cancel: this.#clock.after(wait, () => this.#fireDue()) };
  }

  #fireDue(): void {
    this.#timer = undefined;
    const now = this.#clock.now();
    for (const [id, at] of [...this.#times]) {
      if (at > now) this.#scheduleBy(at);
      else if (this.#times.delete(id)) this.#wake(id);
    }
  }
}
