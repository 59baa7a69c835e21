// The queue only wakes workers. A job may be lost or delivered twice: SQLite holds what must happen.
import type { Health } from '../util/health.ts';

export interface Job {
  client: string;
  /** Empty in a scheduler's job, which only says that something of the client's may be due. */
  conversation: string;
}

export type RepeatRule = { id: string; timezone: string } & (
  | { cron: string }
  | { everyMs: number; from: number }
  | { at: number }
);

export interface Queue {
  /** Adds a job at the back. It fails quickly, rather than waits, while the queue is out of reach. */
  add(job: Job): Promise<void>;
  /** Starts taking jobs, in order, at most `concurrency` at a time. A failed job is logged and not retried. */
  work(handle: (job: Job) => Promise<void>, concurrency: number): void;
  /**
   * Keeps one job scheduler for each of the client's rhythms, and no other, also after Redis has lost them.
   * The embedded queue has none: the worker's own clock wakes it at the same times.
   */
  keep?(client: string, rhythms: RepeatRule[]): void;
  health(): Health;
  /** Stops taking jobs and waits for those in hand. */
  close(): Promise<void>;
}
