export interface Clock {
  now(): number;
  /** Calls `action` once after `ms`, and returns a function that cancels it. */
  after(ms: number, action: () => void): () => void;
  /** True for some days after the clock jumped by months. Meanwhile nothing may expire or be deleted for its age. */
  recentlyJumped?(): boolean;
}

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, action) {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};

/** The time left of a wait of at most `longest`. If more is left, the clock was set back, and the result is 0. */
export function timeLeft(clock: Clock, until: number, longest: number): number {
  const left = until - clock.now();
  return left > longest ? 0 : Math.max(0, left);
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const finish = () => {
      cancel();
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const cancel = clock.after(ms, finish);
    signal?.addEventListener('abort', finish);
  });
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** `YYYY-MM-DD HH:mm` on the wall clock of `timeZone`. */
export function localTime(at: number, timeZone: string): string {
  // Loading the time zone tables costs several megabytes, which UTC does not need.
  if (timeZone === 'UTC') return new Date(at).toISOString().slice(0, 16).replace('T', ' ');
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  formats.set(timeZone, format);
  return format.format(at);
}

export const localDate = (at: number, timeZone: string): string => localTime(at, timeZone).slice(0, 10);

/** The zone's proper name, or undefined if there is no such zone. */
export function canonicalTimeZone(written: string): string | undefined {
  // Loading the time zone tables costs several megabytes, which UTC does not need.
  if (/^(Etc\/)?(UTC|GMT)$/i.test(written)) return 'UTC';
  // Intl accepts abbreviations, but takes CST for Chicago and BST for Dhaka.
  if (!written.includes('/')) return undefined;
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: written }).resolvedOptions().timeZone;
    return known.toLowerCase() === written.toLowerCase() ? known : written;
  } catch {
    return undefined;
  }
}
