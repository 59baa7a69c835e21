// Puts conversations' steps on the queue, and adds the exclusivity and fairness that the queue lacks. A conversation
// has one step at a time, and a client only a few jobs queued or active, while the rest wait as rows.
import { recoverStep, step } from '../agent/step.ts';
import type { Client } from '../clients/client.ts';
import type { QueueJob } from '../queue/queue.ts';
import { getConversation } from '../store/conversations.ts';
import { faultOf } from '../store/faults.ts';
import { awaitingStep, type WaitingConversation } from '../store/runs.ts';
import { SECOND, sleep } from '../util/clock.ts';
import { platformOf } from '../util/ids.ts';
import { stopIfPlaceChanged } from './audience-check.ts';
import { checkReaders } from './check-readers.ts';
import type { CrashGuard } from './crash-guard.ts';
import { type PauseGate, tellPaused } from './pause-gate.ts';
import { Priority, scheduleSlots } from './priority.ts';
import { quarantineStep } from './quarantine.ts';
import type { Services } from './services.ts';
import { NEVER, type PollResult } from './tasks.ts';

export const CONCURRENT_STEPS = 512;
/** The queue is first in, first out, so a person's job finds at most this many of all clients' schedules ahead of it. */
const MAX_QUEUED_SCHEDULES = 4;
/** A job that has not started by then may have been lost with Redis, and is added again. */
const REQUEUE_AFTER = 4 * SECOND;
const RETRY_ADD_AFTER = 500;
const PAUSE_AFTER_FAULT = 10 * SECOND;
/** While other clients are active, a client with a backlog starts a step at most this often. */
const BACKLOG_PACE = 50;
const ACTIVE_FOR = 5 * SECOND;

type Queued = { scheduled: boolean; requeueAt: number };
type Slot = Queued | { scheduled: boolean; listeners: (() => void)[] };

export class StepScheduler {
  /** By client, then by conversation. */
  readonly #slots = new Map<string, Map<string, Slot>>();
  /** The last two clients to start a step, the latest first. */
  #latest: { client: string; at: number }[] = [];
  readonly #startedAt = new Map<string, number>();
  readonly #priorities = new Map<string, Priority>();
  /** Schedules' steps, over all clients. */
  readonly #scheduled = { queued: new Set<Queued>(), running: 0 };
  /** Clients whose schedules are waiting for a free slot, oldest first. */
  readonly #blocked = new Set<string>();

  constructor(
    private readonly services: Services,
    private readonly stopSignal: AbortSignal,
    private readonly pauseGate: PauseGate,
    private readonly guard: CrashGuard,
    private readonly wake: (client: string) => void,
  ) {}

  poll(client: Client): PollResult {
    const now = client.clock.now();
    const slots = this.#slots.get(client.id) ?? new Map<string, Slot>();
    this.#slots.set(client.id, slots);
    const pause = this.pauseGate.on(client.id);
    if (pause) tellPaused(client, pause);
    const waiting = pause ? new Map<string, WaitingConversation>() : awaitingStep(client);
    for (const [conversation, slot] of slots) {
      if ('listeners' in slot) for (const listener of slot.listeners) listener();
      else if (slot.requeueAt <= now || !waiting.has(conversation)) {
        slots.delete(conversation);
        this.#scheduled.queued.delete(slot);
      }
    }
    let next = this.#fillSlots(client, slots, waiting, now);
    for (const { from } of waiting.values()) if (from > now) next = Math.min(next, from);
    for (const slot of slots.values()) if ('requeueAt' in slot) next = Math.min(next, slot.requeueAt);
    this.#wakeBlocked(now);
    return { busy: waiting.size + slots.size > 0, next };
  }

  /** Returns when to try again, or NEVER if the end of a step will wake the client anyway. */
  #fillSlots(client: Client, slots: Map<string, Slot>, waiting: Map<string, WaitingConversation>, now: number): number {
    const priority = this.#priorities.get(client.id) ?? new Priority();
    this.#priorities.set(client.id, priority);
    priority.keepOnly(waiting);
    const room = client.settings.limits.parallel_conversations;
    const paced =
      waiting.size > room && this.#latest.some((one) => one.client !== client.id && now - one.at < ACTIVE_FOR);
    while (slots.size < room && !this.stopSignal.aborted) {
      const ready = [...waiting.values()].filter(({ conversation, from }) => from <= now && !slots.has(conversation));
      const since = now - (this.#startedAt.get(client.id) ?? 0);
      if (ready.length && paced && since >= 0 && since < BACKLOG_PACE) return now - since + BACKLOG_PACE;
      const ownShare = [...slots.values()].filter(({ scheduled }) => scheduled).length < scheduleSlots(room);
      const anySchedule = ownShare && this.#roomForSchedule(now);
      const chosen = priority.pick(anySchedule ? ready : ready.filter(({ scheduled }) => !scheduled));
      if (chosen) this.#enqueue(client, chosen, slots, now);
      else if (ready.length && ownShare) {
        this.#blocked.add(client.id);
        return now + REQUEUE_AFTER;
      } else break;
    }
    return NEVER;
  }

  #roomForSchedule(now: number): boolean {
    const { queued, running } = this.#scheduled;
    // The slot's client may have been removed, and then nothing else would free it.
    for (const slot of queued) if (slot.requeueAt <= now) queued.delete(slot);
    return queued.size < MAX_QUEUED_SCHEDULES && queued.size + running < scheduleSlots(CONCURRENT_STEPS);
  }

  /** Wakes one blocked client, whose own `poll` wakes the next if there is still room. */
  #wakeBlocked(now: number): void {
    const [first] = this.#blocked;
    if (first === undefined || !this.#roomForSchedule(now)) return;
    this.#blocked.delete(first);
    this.wake(first);
  }

  busyWith(client: string): boolean {
    return [...(this.#slots.get(client)?.values() ?? [])].some((slot) => 'listeners' in slot);
  }

  #enqueue(
    client: Client,
    { conversation, scheduled }: WaitingConversation,
    slots: Map<string, Slot>,
    now: number,
  ): void {
    this.#startedAt.set(client.id, now);
    const other = this.#latest.find((one) => one.client !== client.id);
    this.#latest = [{ client: client.id, at: now }, ...(other ? [other] : [])];
    const slot = { scheduled, requeueAt: now + REQUEUE_AFTER };
    if (scheduled) this.#scheduled.queued.add(slot);
    slots.set(conversation, slot);
    this.services.queue.add({ client: client.id, conversation }).catch(() => {
      slot.requeueAt = client.clock.now() + RETRY_ADD_AFTER;
      this.wake(client.id);
    });
  }

  /** Runs one step. A job with no queued slot is a duplicate, or left from an earlier process, and is dropped. */
  async handle(job: QueueJob): Promise<void> {
    const { registry, channels, contextFor, log } = this.services;
    const slots = this.#slots.get(job.client);
    const slot = slots?.get(job.conversation);
    const client = registry.client(job.client);
    const { stopSignal } = this;
    if (!client || !slots || !slot || 'listeners' in slot || stopSignal.aborted) return;
    const listeners: (() => void)[] = [];
    slots.set(job.conversation, { scheduled: slot.scheduled, listeners });
    this.#scheduled.queued.delete(slot);
    if (slot.scheduled) this.#scheduled.running++;
    this.#wakeBlocked(client.clock.now());
    try {
      const conversation = getConversation(client, job.conversation);
      await checkReaders(this.services, conversation.channel);
      if (stopIfPlaceChanged(client, conversation)) return;
      const channel = channels.get(platformOf(conversation.channel));
      const onChange = (listener: () => void) => void listeners.push(listener);
      const take = async (signal: AbortSignal) => {
        if (signal.aborted) return;
        const context = { ...contextFor(client), conversation, channel, channels, shutdown: signal, onChange };
        const quarantine = () => quarantineStep(this.services, context);
        await this.guard.run(`${client.id}/step:${conversation.id}`, () => step(context), quarantine);
      };
      await this.pauseGate.during(client.id, stopSignal, take).catch((error: unknown) => {
        // A storage fault is not the run's fault, and must not use up its attempts.
        if (faultOf(error) && registry.faults.size) throw error;
        log.error({ err: error, ...job }, 'a step failed');
        recoverStep({ client, conversation });
      });
    } catch (error) {
      log.error({ err: error, ...job }, 'a conversation is stuck, and will be tried again');
      await sleep(client.clock, PAUSE_AFTER_FAULT, stopSignal);
    } finally {
      slots.delete(job.conversation);
      if (slot.scheduled) this.#scheduled.running--;
      this.wake(job.client);
    }
  }
}
