// Time limits on the injected clock. `AbortSignal.timeout` ignores that clock, and on Node 20
// `AbortSignal.any` can lose a signal to the garbage collector.

import { setMaxListeners } from 'node:events';
import type { Clock } from './clock.ts';

export class TimeoutError extends Error {
  constructor() {
    super('timed out');
  }
}

type Signals = (AbortSignal | undefined)[];

/**
 * A signal that aborts with a `TimeoutError` after `ms`, or with the reason of the first of `signals` to abort.
 * Call `cancel` when the work ends. Prefer `withTimeout`, unless you must wait for the work to wind down.
 */
export function deadline(clock: Clock, ms: number, ...signals: Signals): { signal: AbortSignal; cancel(): void } {
  const limit = new AbortController();
  const cancelTimer = clock.after(ms, () => limit.abort(new TimeoutError()));
  const follow = () => limit.abort(signals.find((parent) => parent?.aborted)?.reason);
  for (const parent of signals.filter((one) => one !== undefined)) {
    // Any number of calls may share one signal.
    setMaxListeners(0, parent);
    if (parent.aborted) follow();
    parent.addEventListener('abort', follow);
  }
  return {
    signal: limit.signal,
    cancel() {
      cancelTimer();
      for (const parent of signals) parent?.removeEventListener('abort', follow);
    },
  };
}

/** Rejects as soon as the deadline's signal aborts, with its reason, even if the work ignores it. */
export async function withTimeout<T>(
  clock: Clock,
  ms: number,
  work: (signal: AbortSignal) => Promise<T>,
  ...signals: Signals
): Promise<T> {
  const { signal, cancel } = deadline(clock, ms, ...signals);
  try {
    signal.throwIfAborted();
    return await new Promise<T>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
      work(signal).then(resolve, reject);
    });
  } finally {
    cancel();
  }
}

/** Undefined if the work takes longer than `ms` or fails. The work is not cancelled. */
export const waitAtMost = <T>(clock: Clock, ms: number, work: Promise<T>): Promise<T | undefined> =>
  withTimeout(clock, ms, () => work).catch(() => undefined);
