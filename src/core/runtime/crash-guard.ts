// Finds work that crashes or hangs the bot, which would otherwise do so again after every restart. Work that was in
// flight when the process died is a suspect. Its replay is traced through every callback, so that after another death
// the journal says whether its code was executing. Tracing slows every promise, so only suspects are traced.
import { AsyncLocalStorage, createHook } from 'node:async_hooks';
import { DAY } from '../util/clock.ts';
import { sha256 } from '../util/ids.ts';
import type { Log } from '../util/log.ts';
import { CrashJournal, type JournalRecord, type LastRun } from './crash-journal.ts';
import { type HangLimits, Watchdog } from './watchdog.ts';

/** Two crashes or hangs reach the limit. An unexplained death may be an outside kill, so it takes four of those. */
const BLAME = { fault: 2, unexplained: 1, limit: 4 };
const FORGET_AFTER = 7 * DAY;

/** How much blame the last process's death adds to a record. */
function blameFor(record: JournalRecord, { faulted, executing }: LastRun): number {
  if (record === executing) return faulted ? BLAME.fault : BLAME.unexplained;
  // Untraced work may have been running in a callback. It is traced from now on, so this guess is made only once.
  return faulted && !executing && record.state === 'untraced' ? BLAME.fault : 0;
}

export class CrashGuard {
  readonly #journal: CrashJournal;
  readonly #watchdog: Watchdog;
  readonly #suspects = new Map<string, JournalRecord>();
  readonly #inFlight = new Map<string, JournalRecord>();
  /** Holds the id of the suspect that a callback belongs to. */
  readonly #context = new AsyncLocalStorage<string | undefined>();
  /** Callbacks can nest. The last is executing. */
  readonly #stack: (string | undefined)[] = [];
  readonly #tracer = createHook({ before: () => this.#enter(this.#context.getStore()), after: () => this.#leave() });
  #traced = 0;
  #closed = false;
  #startedSinceAsked = false;

  constructor(
    home: string,
    private readonly log: Log,
    limits?: HangLimits,
  ) {
    this.#journal = new CrashJournal(home);
    this.#watchdog = new Watchdog(this.#journal.file, log, limits);
  }

  open(): void {
    process.on('uncaughtExceptionMonitor', this.#onCrash);
    try {
      const last = this.#journal.open();
      for (const record of last.records.filter(({ at }) => Date.now() - at < FORGET_AFTER)) {
        const blame = record.blame + blameFor(record, last);
        const suspect = { ...record, blame: Math.min(blame, BLAME.limit), state: 'waiting' as const };
        this.#suspects.set(record.id, suspect);
        this.#journal.put(suspect);
      }
    } catch (err) {
      this.log.error({ err }, 'work that crashes the bot cannot be recorded, and would not be set aside');
    }
  }

  /**
   * Starts `work` synchronously, or calls `quarantine` instead if the work has reached the blame limit. `key` must
   * identify the same work after a restart.
   */
  async run<T>(key: string, work: () => Promise<T>, quarantine: () => T): Promise<T> {
    if (this.#closed) return work();
    const id = sha256(key).slice(0, 16);
    const suspect = this.#suspects.get(id);
    if (suspect && suspect.blame >= BLAME.limit) {
      const result = quarantine();
      this.#forget(id);
      return result;
    }
    const record = { id, blame: suspect?.blame ?? 0, state: suspect ? 'traced' : 'untraced', at: Date.now() } as const;
    this.#inFlight.set(id, record);
    this.#journal.put(record);
    this.#startedSinceAsked = true;
    this.#watchdog.watch(() => this.#busy());
    if (suspect && this.#traced++ === 0) this.#tracer.enable();
    try {
      return await this.#begin(id, Boolean(suspect), work);
    } finally {
      this.#forget(id);
      if (suspect && --this.#traced === 0) this.#stopTracing();
    }
  }

  /** Work left unfinished by an orderly stop gets no blame. */
  close(): void {
    this.#closed = true;
    process.off('uncaughtExceptionMonitor', this.#onCrash);
    this.#watchdog.stop();
    this.#stopTracing();
    for (const id of this.#inFlight.keys()) this.#forget(id);
    this.#journal.close();
  }

  #begin<T>(id: string, traced: boolean, work: () => T): T {
    this.#enter(id);
    try {
      // Untraced work must not inherit the context of a suspect whose commit woke it.
      return this.#context.run(traced ? id : undefined, work);
    } finally {
      this.#leave();
    }
  }

  #busy(): boolean {
    const busy = this.#startedSinceAsked || this.#inFlight.size > 0;
    this.#startedSinceAsked = false;
    return busy;
  }

  #forget(id: string): void {
    this.#inFlight.delete(id);
    this.#suspects.delete(id);
    this.#journal.remove(id);
  }

  #enter(id: string | undefined): void {
    if (id !== this.#stack.at(-1)) this.#journal.setExecuting(id);
    this.#stack.push(id);
    this.#watchdog.beat();
  }

  #leave(): void {
    if (this.#stack.pop() !== this.#stack.at(-1)) this.#journal.setExecuting(this.#stack.at(-1));
  }

  #stopTracing(): void {
    this.#tracer.disable();
    this.#context.disable();
    this.#stack.length = 0;
    this.#journal.setExecuting(undefined);
  }

  readonly #onCrash = (): void => {
    // A rejection that nothing handled is reported after its callback has ended.
    this.#journal.setExecuting(this.#context.getStore());
    this.#journal.setCrashed();
  };
}
