import { setImmediate } from 'node:timers/promises';

const TIME_SLICE_MS = 8;

/** Returns a function to await between the steps of a long job, which lets other work run every few milliseconds. */
export function createYielder(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < TIME_SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
