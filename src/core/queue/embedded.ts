import { setImmediate as nextTurn } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Log } from '../util/log.ts';
import type { Queue, QueueJob } from './queue.ts';

export function embeddedQueue(log: Log): Queue {
  const jobs = new PQueue({ autoStart: false });
  let handler: ((job: QueueJob) => Promise<void>) | undefined;
  let closed = false;

  async function run(job: QueueJob): Promise<void> {
    // As with Redis, a job never starts inside its caller, and a chain of jobs cannot starve the event loop.
    await nextTurn();
    try {
      if (!closed) await handler?.(job);
    } catch (err) {
      log.error({ err, ...job }, 'job failed');
    }
  }

  return {
    async add(job) {
      if (closed) throw new Error('The queue is closed.');
      void jobs.add(() => run(job));
    },
    work(handle, concurrency) {
      handler = handle;
      jobs.concurrency = concurrency;
      jobs.start();
    },
    health: () => (closed ? { ok: false, detail: 'The queue is closed.' } : { ok: true }),
    async close() {
      closed = true;
      jobs.clear();
      await jobs.onIdle();
    },
  };
}
