// The queue only wakes workers. A job may be lost or delivered twice: SQLite holds what must happen.
import type { Health } from '../util/health.ts';

export interface QueueJob {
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
  /** Adds a job at the back. Fails fast while the queue is unreachable. */
  add(job: QueueJob): Promise<void>;
  /** Starts taking jobs, in order, at most `concurrency` at a time. A failed job is logged and not retried. */
  work(handle: (job: QueueJob) => Promise<void>, concurrency: number): void;
  /**
   * Keeps exactly one job scheduler for each of the client's rules, and restores them if Redis loses them. The embedded
   * queue has none: the worker's own timers wake it at the same times.
   */
  keep?(client: string, rules: RepeatRule[]): void;
  health(): Health;
  /** Stops taking jobs and waits for those in flight. */
  close(): Promise<void>;
}
