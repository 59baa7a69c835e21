// After each commit, and when a time comes, the worker reads that database's rows and starts what they ask for.
// It keeps nothing that the rows do not also say, so a crash or an emptied queue costs only time.

import { setMaxListeners } from 'node:events';
import { rhythmsOf } from '../../features/schedules/schedules.ts';
import type { Telemetry } from '../../features/telemetry/telemetry.ts';
import { obey } from '../commands/dispatch.ts';
import { orders } from '../store/conversations.ts';
import { INSTALL, type Store } from '../store/database.ts';
import { pruneSeen } from '../store/state.ts';
import { finishTimer, isStillSet, nextTimerAfter, partsOf, type Timer, type TimerKind } from '../store/timers.ts';
import { Agenda } from '../util/alarms.ts';
import { HOUR, MINUTE, SECOND, sleep } from '../util/clock.ts';
import type { Health } from '../util/health.ts';
import { CrashGuard } from './crash-guard.ts';
import { timerHandlers, trialRunner } from './jobs.ts';
import { Courier } from './outbox-dispatcher.ts';
import { Holds, heldByPause } from './pause-gate.ts';
import { setOrderAside, setTimerAside } from './quarantine.ts';
import { Parking, stopGrace } from './shutdown-guard.ts';
import { CONCURRENT_STEPS, type Services, Stepper } from './step-scheduler.ts';
import { Tasks } from './tasks.ts';
import { Throttle } from './throttle.ts';

/** A client with nothing to do for this long has its database closed. */
const REST_AFTER = MINUTE;
const RETRY_AFTER_FAULT = 5 * SECOND;
const RESTORE_PACE = 20;
/** These timers expire or delete things for their age, so they wait while the clock is in doubt. */
const BY_AGE: ReadonlySet<TimerKind> = new Set(['approval', 'proposal', 'retain', 'curate', 'consolidate']);

type Handler = (timer: ReturnType<typeof partsOf>, closing: AbortSignal) => unknown;

export class Worker {
  readonly #services: Services;
  readonly #agenda: Agenda;
  readonly #courier: Courier;
  readonly #stepper: Stepper;
  readonly #tasks: Tasks;
  readonly #guard: CrashGuard;
  readonly #holds: Holds;
  readonly #noticed = new Set<string>();
  /** When each client whose database is open last had work. */
  readonly #workedAt = new Map<string, number>();
  readonly #faulty = new Set<string>();
  readonly #onTimer: ReturnType<typeof timerHandlers>;
  readonly #runTrial: ReturnType<typeof trialRunner>;
  readonly #closing = new AbortController();
  readonly #parking = new Parking();
  readonly #throttle = new Throttle();
  readonly #telemetry: Telemetry | undefined;
  readonly #grace: number;
  #stopped = false;

  constructor(services: Services, telemetry?: Telemetry) {
    const { directory, channels, log } = services;
    const notice = (id: string) => this.#notice(id);
    this.#services = services;
    this.#telemetry = telemetry;
    this.#grace = stopGrace(directory.env);
    this.#runTrial = trialRunner(services);
    this.#onTimer = timerHandlers(services, this.#runTrial);
    this.#agenda = new Agenda(directory.clock, (id) => this.#throttle.run(id, () => this.#attend(id)));
    this.#guard = new CrashGuard(directory.home, log);
    this.#courier = new Courier(directory, channels, log, this.#guard, notice);
    this.#holds = new Holds(directory.install, notice);
    this.#stepper = new Stepper(
      { ...services, kitFor: this.#parking.kits(services.kitFor) },
      this.#closing.signal,
      this.#holds,
      this.#guard,
      notice,
    );
    setMaxListeners(0, this.#closing.signal);
    this.#tasks = new Tasks(directory.clock, log, notice);
  }

  start(): void {
    const { directory, queue } = this.#services;
    this.#guard.open();
    directory.onCommit = (id) => {
      if (id === INSTALL) this.#holds.review();
      this.#notice(id);
    };
    queue.work(
      async (job) => (job.conversation ? this.#stepper.handle(job) : this.#notice(job.client)),
      CONCURRENT_STEPS,
    );
    this.#notice(INSTALL);
    // A queue with schedulers is told of every client's schedules, a few clients at a time.
    for (const [index, [id, at]] of directory.due.entries().entries()) {
      this.#agenda.set(id, queue.keep ? Math.min(at, directory.clock.now() + index * RESTORE_PACE) : at);
    }
  }

  health(): Health {
    const [fault] = this.#services.directory.faults.values();
    if (fault) return { ok: false, detail: fault.kind === 'full' ? 'the disk is full' : 'a database is damaged' };
    return this.#faulty.size ? { ok: false, detail: `${this.#faulty.size} database(s) cannot be read` } : { ok: true };
  }

  busyWith(client: string): boolean {
    return this.#stepper.busyWith(client) || this.#tasks.busyWith(client) || this.#courier.tasks.busyWith(client);
  }

  /** Aborts when a stop begins. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Breaks off model calls, and gives tools and sends a while to finish. The next start takes up what is left. */
  async stop(): Promise<void> {
    const { directory, queue, log } = this.#services;
    this.#closing.abort();
    log.info({ tools: this.#parking.inHand, seconds: this.#grace / SECOND }, 'stopping');
    // In this order, since each can leave a message to send.
    const finished = queue
      .close()
      .catch((error: unknown) => log.error({ err: error }, 'the queue did not close'))
      .then(() => this.#tasks.idle())
      .then(() => this.#courier.tasks.idle())
      .then(() => true);
    const patience = new AbortController();
    const inTime = await Promise.race([finished, sleep(directory.clock, this.#grace, patience.signal)]);
    patience.abort();
    this.#parking.park();
    if (!inTime) {
      const left = { tools: this.#parking.inHand, sends: this.#courier.tasks.size, chores: this.#tasks.size };
      log.warn(left, 'unfinished work is parked for the next start');
    }
    this.#stopped = true;
    for (const part of [this.#tasks, this.#courier.tasks]) part.close();
    this.#agenda.stop();
    this.#guard.close();
  }

  /** Events that arrive together are all stored before any is looked at, which makes a burst one turn. */
  #notice(id: string): void {
    if (this.#noticed.has(id)) return;
    this.#noticed.add(id);
    if (id !== INSTALL) this.#workedAt.set(id, this.#services.directory.clock.now());
    setImmediate(() => {
      this.#noticed.delete(id);
      this.#attend(id);
    });
  }

  #attend(id: string): void {
    if (this.#stopped) return;
    const { directory, log } = this.#services;
    // Work whose result cannot be stored would be paid for, or sent, again and again.
    if ([id, INSTALL].some((store) => directory.faults.get(store)?.kind === 'full')) {
      this.#agenda.set(id, directory.clock.now() + SECOND);
      return;
    }
    try {
      this.#agenda.set(id, id === INSTALL ? this.#attendInstall() : this.#attendClient(id));
      this.#faulty.delete(id);
    } catch (error) {
      if (!this.#faulty.has(id)) log.error({ err: error, client: id }, 'a database cannot be read');
      this.#faulty.add(id);
      this.#agenda.set(id, directory.clock.now() + RETRY_AFTER_FAULT);
    }
  }

  /** The install's only timers are trials for the shared library. */
  #attendInstall(): number {
    const { install, library, clock } = this.#services.directory;
    const now = clock.now();
    this.#fireAll(install, this.#holds.dueTimers(install, now), ({ subject }, closing) =>
      this.#runTrial(library, subject, closing),
    );
    return Math.min(this.#courier.attend(install).next, nextTimerAfter(install, now));
  }

  /** Returns when to look again. */
  #attendClient(id: string): number {
    const { directory, kitFor } = this.#services;
    const now = directory.clock.now();
    const client = directory.reach(id);
    if (!client) {
      // It may come back, and a new client of the same name must not find the old database still open.
      directory.release(id);
      this.#services.queue.keep?.(id, []);
      return now + MINUTE;
    }

    // Work that began before a rename is known by the former id, and must not be started a second time.
    const former = directory.formerIds.get(id);
    if (former !== undefined && this.busyWith(former)) return now + SECOND;
    directory.formerIds.delete(id);

    const [timers, commands] = [this.#holds.dueTimers(client, now), orders(client)];
    const kit = kitFor(client);
    kit.search.notice(client);
    this.#telemetry?.attend(client);
    this.#services.queue.keep?.(id, rhythmsOf(client));
    this.#fireAll(client, timers, ({ kind, subject }, closing) => this.#onTimer[kind](kit, subject, closing));
    for (const row of commands) {
      const [key, setAside] = [`order:${row.id}`, () => setOrderAside(this.#services, client, row)];
      this.#tasks.start(id, key, () => this.#guard.run(`${id}/${key}`, () => obey(kit, row), setAside));
    }
    const outlooks = [this.#courier.attend(client), this.#stepper.attend(client)];
    const nextTimer = nextTimerAfter(client, now);

    if (timers.length || commands.length || outlooks.some(({ busy }) => busy)) this.#workedAt.set(id, now);
    const restAt = (this.#workedAt.get(id) ?? 0) + REST_AFTER;
    if (restAt > now) return Math.min(restAt, nextTimer, ...outlooks.map(({ next }) => next));
    pruneSeen(client);
    // What a pause holds back must be found again after a restart.
    // So must the timers of a client whose move fails, for which this is a stand-in.
    directory.due.set(id, this.#holds.on(id) || directory.placement.isMoving(id) ? 0 : nextTimer);
    directory.release(id);
    this.#workedAt.delete(id);
    return nextTimer;
  }

  #fireAll(store: Store, timers: Timer[], handle: Handler): void {
    if (this.#closing.signal.aborted) return;
    const closing = this.#closing.signal;
    for (const timer of timers) {
      const setAside = () => setTimerAside(this.#services, store, timer);
      const fire = async (signal: AbortSignal) => {
        // Much can happen while it waits for its turn.
        if (signal.aborted || !isStillSet(store, timer)) return;
        await this.#guard.run(`${store.id}/${timer.key}`, () => this.#fire(store, timer, handle, signal), setAside);
      };
      const begin = async () => (heldByPause(timer) ? this.#holds.during(store.id, closing, fire) : fire(closing));
      this.#tasks.start(
        store.id,
        timer.key,
        () => new Promise((resolve) => this.#throttle.run(store.id, () => resolve(begin()))),
      );
    }
  }

  async #fire(store: Store, timer: Timer, handle: Handler, signal: AbortSignal): Promise<void> {
    const parts = partsOf(timer);
    let retryAt: number | undefined;
    try {
      if (BY_AGE.has(parts.kind) && store.clock.inDoubt?.()) retryAt = store.clock.now() + HOUR;
      else await handle(parts, signal);
    } catch (error) {
      const about = { err: error, client: store.id, kind: parts.kind };
      if (!signal.aborted) this.#services.log.error(about, 'a timer failed, and will be tried again');
      retryAt = store.clock.now() + 10 * MINUTE;
    }
    // Work that the stop broke off is done at the next start.
    if (!signal.aborted) store.commit(() => finishTimer(store, timer, retryAt));
  }
}
