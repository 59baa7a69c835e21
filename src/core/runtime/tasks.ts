import { type Clock, SECOND, sleep } from '../util/clock.ts';
import type { Log } from '../util/log.ts';

export const NEVER = Number.POSITIVE_INFINITY;

/** Whether a database has waiting rows, and when to poll it again if nothing is committed meanwhile. */
export interface PollResult {
  busy: boolean;
  next: number;
}

/** Keeps a lasting fault, such as a full disk, from becoming a busy loop. */
const PAUSE_AFTER_FAULT = 5 * SECOND;

/** Background work in flight, at most one task for each store and key. */
export class Tasks {
  readonly #running = new Map<string, Promise<void>>();
  readonly #shutdown = new AbortController();

  constructor(
    private readonly clock: Clock,
    private readonly log: Log,
    private readonly onEnd: (store: string) => void,
  ) {}

  get size(): number {
    return this.#running.size;
  }

  /** Starts the work synchronously, unless a task with that key is running. */
  start(store: string, key: string, work: () => Promise<void>): void {
    const id = `${store}/${key}`;
    if (this.#running.has(id) || this.#shutdown.signal.aborted) return;
    const task = work()
      .catch((error: unknown) => {
        this.log.error({ err: error, client: store }, 'background work failed, and will be tried again');
        return sleep(this.clock, PAUSE_AFTER_FAULT, this.#shutdown.signal);
      })
      .finally(() => {
        this.#running.delete(id);
        this.onEnd(store);
      });
    this.#running.set(id, task);
  }

  busyWith(store: string): boolean {
    return [...this.#running.keys()].some((id) => id.startsWith(`${store}/`));
  }

  /** Resolves once no task is running, including tasks that the running ones lead to. */
  async idle(): Promise<void> {
    do {
      await Promise.all(this.#running.values());
      await new Promise(setImmediate);
    } while (this.#running.size);
  }

  close(): void {
    this.#shutdown.abort();
  }
}
