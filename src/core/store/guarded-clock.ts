// The system clock, with a record of its jumps that survives restarts. A jump forward looks like downtime, so it is
// accepted, but a very long one suspends expiry for a few days.
import { type Clock, DAY, HOUR, MINUTE } from '../util/clock.ts';
import type { Store } from './database.ts';
import { getState, setState } from './state.ts';

export const DISTRUST_FOR = 3 * DAY;
const SUSPICIOUS_JUMP = 180 * DAY;
const MIN_JUMP = HOUR;
const MIN_ROLLBACK = MINUTE;
const SAVE_EVERY = 10 * MINUTE;
const KEY = 'clock';

export interface ForwardJump {
  from: number;
  to: number;
}

export interface ClockRollback {
  /** What the clock read before it went back. */
  from: number;
  /** The forward jump that this reversed, if any. Only then is the later time known to have been the wrong one. */
  undoes?: ForwardJump;
}

/** Stored as JSON, so the keys must not change. */
interface Readings {
  latest?: number;
  leap?: ForwardJump;
  /** Set until the stored times have been repaired. */
  setback?: ClockRollback;
}

const lengthOf = ({ from, to }: ForwardJump): number => to - from;

/** Whether the clock is back near where the jump began, or went back by the jump's length. */
function isReturn(leap: ForwardJump, from: number, now: number): boolean {
  const length = lengthOf(leap);
  // A reading from before a restart can be one save interval old, both at the jump and at the return.
  if (Math.abs(from - now - length) < 2 * SAVE_EVERY) return true;
  return now > leap.from - MIN_JUMP && now < leap.from + length / 2;
}

export class GuardedClock implements Clock {
  #install: Store | undefined;
  #readings: Readings = {};
  #savedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly machine: Clock) {}

  load(install: Store): void {
    this.#install = install;
    this.#readings = JSON.parse(getState(install, KEY) ?? '{}');
    this.#savedAt = this.#readings.latest ?? this.#savedAt;
  }

  now(): number {
    const now = this.machine.now();
    const { latest = now } = this.#readings;
    if (now - latest > MIN_JUMP) this.#jumpedForward({ from: latest, to: now });
    else if (latest - now > MIN_ROLLBACK) this.#wentBack(latest, now);
    this.#readings.latest = now;
    return now;
  }

  after(ms: number, action: () => void): () => void {
    return this.machine.after(ms, action);
  }

  recentlyJumped(): boolean {
    return this.suspiciousJump() !== undefined;
  }

  suspiciousJump(): ForwardJump | undefined {
    const now = this.now();
    const { leap } = this.#readings;
    return leap && lengthOf(leap) > SUSPICIOUS_JUMP && now < leap.to + DISTRUST_FOR ? leap : undefined;
  }

  get setback(): ClockRollback | undefined {
    return this.#readings.setback;
  }

  markRepaired(rollback: ClockRollback): void {
    if (this.#readings.setback !== rollback) return;
    this.#readings.setback = undefined;
    this.#savedAt = Number.NEGATIVE_INFINITY;
    this.save();
  }

  /** Call it before storing anything, so that the next start can detect a clock change. It writes only now and then. */
  save(): void {
    const now = this.now();
    if (!this.#install || Math.abs(now - this.#savedAt) < SAVE_EVERY) return;
    setState(this.#install, KEY, JSON.stringify(this.#readings));
    this.#savedAt = now;
  }

  #jumpedForward(leap: ForwardJump): void {
    const earlier = this.#readings.leap;
    // A restart while the clock is wrong must not overwrite the larger jump that made it wrong.
    if (earlier && lengthOf(earlier) > lengthOf(leap) && leap.to < earlier.to + DISTRUST_FOR) return;
    this.#readings.leap = leap;
  }

  #wentBack(from: number, now: number): void {
    const { leap, setback } = this.#readings;
    const returned = leap && isReturn(leap, from, now);
    this.#readings.setback = { from: Math.max(from, setback?.from ?? from), undoes: returned ? leap : setback?.undoes };
    if (returned) this.#readings.leap = undefined;
    this.#savedAt = Number.NEGATIVE_INFINITY;
  }
}
