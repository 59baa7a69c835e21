import { type Clock, SECOND } from './clock.ts';

/** Timers count no time while a machine sleeps, so the wall clock is read at least this often. */
const MAX_NAP = 5 * SECOND;

/** One wake-up time for each id, on a single timer. */
export class Alarms {
  readonly #times = new Map<string, number>();
  readonly #clock: Clock;
  readonly #wake: (id: string) => void;
  #alarm: { at: number; cancel(): void } | undefined;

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
    this.#ringBy(at);
  }

  stop(): void {
    this.#times.clear();
    this.#alarm?.cancel();
    this.#alarm = undefined;
  }

  #ringBy(at: number): void {
    if (this.#alarm && this.#alarm.at <= at) return;
    this.#alarm?.cancel();
    const now = this.#clock.now();
    const wait = Math.min(Math.max(at - now, 0), MAX_NAP);
    this.#alarm = { at: now + wait, cancel: this.#clock.after(wait, () => this.#ring()) };
  }

  #ring(): void {
    this.#alarm = undefined;
    const now = this.#clock.now();
    for (const [id, at] of [...this.#times]) {
      if (at > now) this.#ringBy(at);
      else if (this.#times.delete(id)) this.#wake(id);
    }
  }
}
