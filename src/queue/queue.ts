// The queue only wakes workers. A job may be lost or delivered twice: SQLite holds what must happen.
import type { Health } from '../base/health.ts';

export interface Job {
  client: string;
  conversation: string;
}

export interface Queue {
  /** Adds a job at the back. It fails quickly, rather than waits, while the queue is out of reach. */
  add(job: Job): Promise<void>;
  /** Starts taking jobs, in order, at most `concurrency` at a time. A failed job is logged and not retried. */
  work(handle: (job: Job) => Promise<void>, concurrency: number): void;
  health(): Health;
  /** Stops taking jobs and waits for those in hand. */
  close(): Promise<void>;
}
