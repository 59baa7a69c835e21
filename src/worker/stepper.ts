// The queue gives neither exclusivity nor fairness. Here each conversation has one step at a time,
// and each client only a few jobs queued or active, while the rest wait as rows.
import { recoverStep, step } from '../agent/step.ts';
import { SECOND, sleep } from '../base/clock.ts';
import { type Platform, platformOf } from '../base/ids.ts';
import type { Log } from '../base/log.ts';
import type { Channel } from '../channels/channel.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/directory.ts';
import type { Job, Queue } from '../queue/queue.ts';
import { getConversation } from '../store/conversations.ts';
import { faultOf } from '../store/faults.ts';
import { awaitingStep } from '../store/runs.ts';
import type { Kit } from '../tools/tool.ts';
import { type Holds, tellPaused } from './holds.ts';
import { NEVER, type Outlook } from './tasks.ts';

export interface Services {
  directory: Directory;
  queue: Queue;
  channels: ReadonlyMap<Platform, Channel>;
  kitFor(client: Client): Kit;
  log: Log;
}

/** A job that has not started by then may have been lost with Redis, and is added again. */
const REQUEUE_AFTER = 4 * SECOND;
const RETRY_ADD_AFTER = 500;
const PAUSE_AFTER_FAULT = 10 * SECOND;
/** While others are at work, a client with more conversations waiting than it may run starts a step this often. */
const BACKLOG_PACE = 50;
const AT_WORK_FOR = 5 * SECOND;

type Slot = { requeueAt: number } | { listeners: (() => void)[] };

export class Stepper {
  readonly #services: Services;
  readonly #onEnd: (client: string) => void;
  /** Breaks off model calls, which the next start repeats, and lets running tools finish. */
  readonly #closing: AbortSignal;
  readonly #holds: Holds;
  /** By client, then by conversation. */
  readonly #slots = new Map<string, Map<string, Slot>>();
  /** The last two clients to start a step, the latest first. */
  #latest: { client: string; at: number }[] = [];
  readonly #startedAt = new Map<string, number>();

  constructor(services: Services, closing: AbortSignal, holds: Holds, onEnd: (client: string) => void) {
    this.#services = services;
    this.#onEnd = onEnd;
    this.#closing = closing;
    this.#holds = holds;
  }

  attend(client: Client): Outlook {
    const now = client.clock.now();
    const slots = this.#slots.get(client.id) ?? new Map<string, Slot>();
    this.#slots.set(client.id, slots);
    const pause = this.#holds.on(client.id);
    if (pause) tellPaused(client, pause);
    const waiting = pause ? new Map<string, number>() : awaitingStep(client);
    for (const [conversation, slot] of slots) {
      if ('listeners' in slot) for (const listener of slot.listeners) listener();
      else if (slot.requeueAt <= now || !waiting.has(conversation)) slots.delete(conversation);
    }
    let next = NEVER;
    const room = client.settings.limits.parallel_conversations;
    const paced =
      waiting.size > room && this.#latest.some((one) => one.client !== client.id && now - one.at < AT_WORK_FOR);
    for (const [conversation, from] of waiting) {
      if (slots.has(conversation) && from <= now) continue;
      const since = now - (this.#startedAt.get(client.id) ?? 0);
      const startAt = Math.max(from, paced && since >= 0 ? now - since + BACKLOG_PACE : 0);
      if (startAt > now) next = Math.min(next, startAt);
      else if (slots.size < room) this.#enqueue(client, conversation, slots, now);
    }
    for (const slot of slots.values()) if ('requeueAt' in slot) next = Math.min(next, slot.requeueAt);
    return { busy: waiting.size + slots.size > 0, next };
  }

  busyWith(client: string): boolean {
    return [...(this.#slots.get(client)?.values() ?? [])].some((slot) => 'listeners' in slot);
  }

  #enqueue(client: Client, conversation: string, slots: Map<string, Slot>, now: number): void {
    if (this.#closing.aborted) return;
    this.#startedAt.set(client.id, now);
    this.#latest = [{ client: client.id, at: now }, ...this.#latest.filter((one) => one.client !== client.id)].slice(
      0,
      2,
    );
    const slot = { requeueAt: now + REQUEUE_AFTER };
    slots.set(conversation, slot);
    this.#services.queue.add({ client: client.id, conversation }).catch(() => {
      slot.requeueAt = client.clock.now() + RETRY_ADD_AFTER;
      this.#onEnd(client.id);
    });
  }

  /** A job that this process is not waiting for is a repeat, or is left from an earlier one, and is dropped. */
  async handle(job: Job): Promise<void> {
    const { directory, channels, kitFor, log } = this.#services;
    const slots = this.#slots.get(job.client);
    const slot = slots?.get(job.conversation);
    const client = directory.client(job.client);
    const closing = this.#closing;
    if (!client || !slots || !slot || 'listeners' in slot || closing.aborted) return;
    const listeners: (() => void)[] = [];
    slots.set(job.conversation, { listeners });
    try {
      const conversation = getConversation(client, job.conversation);
      const channel = channels.get(platformOf(conversation.channel));
      const onChange = (listener: () => void) => void listeners.push(listener);
      const take = async (halt: AbortSignal) => {
        if (!halt.aborted) await step({ ...kitFor(client), conversation, channel, channels, closing: halt, onChange });
      };
      await this.#holds.during(client.id, closing, take).catch((error: unknown) => {
        // This is no fault of the run, and must not use up its tries.
        if (faultOf(error) && directory.faults.size) throw error;
        log.error({ err: error, ...job }, 'a step failed');
        recoverStep({ client, conversation });
      });
    } catch (error) {
      log.error({ err: error, ...job }, 'a conversation is stuck, and will be tried again');
      await sleep(client.clock, PAUSE_AFTER_FAULT, closing);
    } finally {
      slots.delete(job.conversation);
      this.#onEnd(job.client);
    }
  }
}
