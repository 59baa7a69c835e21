/** How the wait before a retry grows. Times are in milliseconds. */
export interface Backoff {
  first: number;
  max?: number;
  /** Each wait is this many times the one before. The default is 2. */
  factor?: number;
  /** Added to each wait, in place of the factor. */
  step?: number;
}

/** The wait after a failure. `earlier` counts the failures in a row before it, so it starts at 0. */
export function backoffDelay({ first, max = Infinity, factor = 2, step }: Backoff, earlier: number): number {
  return Math.min(step ? first + step * earlier : first * factor ** earlier, max);
}

/** The same, for a caller that keeps its last wait and no count. That is 0 or undefined before the first failure. */
export const nextDelay = (backoff: Backoff, last?: number): number =>
  last ? backoffDelay({ ...backoff, first: last }, 1) : backoffDelay(backoff, 0);
