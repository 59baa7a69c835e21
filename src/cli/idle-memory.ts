// After a burst of work V8 keeps its enlarged heap, about a quarter of the process. This shrinks it when idle.
import { setImmediate } from 'node:timers/promises';
import { SECOND } from '../core/util/clock.ts';
import type { Log } from '../core/util/log.ts';

const MIB = 2 ** 20;
const CHECK_INTERVAL = 5 * SECOND;
/** The event loop utilisation below which the bot counts as idle. */
const IDLE_BELOW = 0.02;
const MIN_GROWTH = 8 * MIB;
/** Collecting a larger heap would hold up a message that arrives meanwhile. */
const MAX_HEAP = 96 * MIB;

/** Unlike `gc()`, this shrinks the heap and needs no flag. The session is within the process, and opens no port. */
async function shrinkHeap(): Promise<void> {
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  try {
    await session.post('HeapProfiler.collectGarbage');
  } finally {
    // Disconnecting inside the inspector's callback can deadlock.
    await setImmediate();
    session.disconnect();
  }
}

/** Runs until the returned function is called. */
export function releaseMemoryWhenIdle(log: Log, intervalMs = CHECK_INTERVAL): () => void {
  let before = performance.eventLoopUtilization();
  let baseline = 0;
  const timer = setInterval(async () => {
    const { utilization } = performance.eventLoopUtilization(before);
    before = performance.eventLoopUtilization();
    const { heapTotal, heapUsed } = process.memoryUsage();
    baseline = Math.min(baseline, heapTotal);
    if (utilization > IDLE_BELOW || heapTotal < baseline + MIN_GROWTH || heapUsed > MAX_HEAP) return;
    baseline = heapTotal;
    try {
      await shrinkHeap();
      baseline = process.memoryUsage().heapTotal;
      log.debug({ from: heapTotal, to: baseline }, 'shrank the idle heap');
    } catch (err) {
      // Node can be built without its inspector.
      log.debug({ err }, 'cannot shrink the idle heap');
      clearInterval(timer);
    }
  }, intervalMs).unref();
  return () => clearInterval(timer);
}
