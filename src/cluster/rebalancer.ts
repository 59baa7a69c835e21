// Moves each client to the shard that its client.yaml names. The one durable step is the last, so a move that
// fails anywhere leaves the client where it was, and its messages wait at the gateway meanwhile.

import type { ClientRegistry } from '../core/clients/registry.ts';
import { shardMessages } from '../core/messages/shards.ts';
import { notifyOperators } from '../core/runtime/notify-operators.ts';
import { GATEWAY } from '../core/store/shard-schema.ts';
import { firstTimeIn } from '../core/store/state.ts';
import { nextDelay } from '../core/util/backoff.ts';
import { HOUR, MINUTE, SECOND, sleep, timeLeft } from '../core/util/clock.ts';
import { messageOf } from '../core/util/errors.ts';
import { newId } from '../core/util/ids.ts';
import type { Log } from '../core/util/log.ts';
import { escapeMarkdown } from '../core/util/text.ts';
import { type ClientTransfer, claimCopy, discardArchive, retireCopy } from './client-transfer.ts';

/** A home's transfer operations, local or over the link. */
export interface ShardHandle extends ClientTransfer {
  /** Resolves once the home has everything spooled for it, and the current configuration. */
  catchUp(): Promise<void>;
}

interface Options {
  registry: ClientRegistry;
  log: Log;
  /** Undefined for a worker that has not been heard from lately. */
  reach(shard: string): ShardHandle | undefined;
  /** Called when a move has succeeded or failed. */
  onEnd(client: string): void;
  stopSignal: AbortSignal;
}

const MAX_WAIT_FOR_WORK = 2 * MINUTE;
/** Retries back off, since the client's messages wait during each attempt. */
const BACKOFF = { first: MINUTE, max: HOUR };

export class Rebalancer {
  readonly #failed = new Map<string, { to: string; at: number; wait: number }>();
  #running: Promise<void> | undefined;

  constructor(private readonly options: Options) {}

  /** Starts the next move that is wanted and possible, unless one is under way. */
  startNextMove(): void {
    const { registry, reach, stopSignal } = this.options;
    if (this.#running || stopSignal.aborted) return;
    for (const { id, shard: to = GATEWAY } of registry.settings.clients.values()) {
      const from = registry.placement.of(id);
      if (from === to || this.#failed.get(id)?.to !== to) this.#failed.delete(id);
      const failed = this.#failed.get(id);
      if (from === to || (failed && timeLeft(registry.clock, failed.at + failed.wait, failed.wait))) continue;
      const [source, target] = [reach(from), reach(to)];
      if (!source || !target) continue;
      this.#running = this.#move(id, from, to, source, target).finally(() => {
        this.#running = undefined;
        this.startNextMove();
      });
      return;
    }
  }

  idle = async (): Promise<void> => this.#running;

  async #move(client: string, from: string, to: string, source: ShardHandle, target: ShardHandle): Promise<void> {
    const { registry, log, onEnd, stopSignal } = this.options;
    const { placement, clock } = registry;
    const step = { client, move: newId() };
    try {
      placement.setMove(client, 'draining');
      await source.catchUp();
      placement.setMove(client, 'released');
      this.#sendReaders(to);
      await Promise.all([source.catchUp(), target.catchUp()]);
      const giveUpAt = clock.now() + MAX_WAIT_FOR_WORK;
      let size = await source.pack(step);
      for (; size === null; size = await source.pack(step)) {
        if (clock.now() > giveUpAt) throw new Error('It has work in hand that does not end.');
        await sleep(clock, SECOND / 4, stopSignal);
        stopSignal.throwIfAborted();
      }
      for (let offset = 0; offset < size; ) {
        stopSignal.throwIfAborted();
        const base64 = await source.read({ ...step, offset });
        if (!base64) throw new Error('Its archive is cut short.');
        await target.write({ ...step, offset, base64 });
        offset += Buffer.byteLength(base64, 'base64');
      }
      await target.unpack(step);
      stopSignal.throwIfAborted();
      placement.place([[client, to]], () => {
        // Readers may have changed during the move.
        this.#sendReaders(to);
        if (from !== GATEWAY) placement.send(from, { kind: 'retire', ...step });
      });
      log.info({ client, from, to }, 'a client was moved');
    } catch (error) {
      const wait = nextDelay(BACKOFF, this.#failed.get(client)?.wait);
      this.#failed.set(client, { to, at: clock.now(), wait });
      if (!stopSignal.aborted) this.#reportFailure(client, to, error);
    } finally {
      placement.setMove(client, undefined);
    }
    if (stopSignal.aborted) return;
    try {
      if (placement.owns(client)) claimCopy(registry, client);
      else retireCopy(registry, step);
      if (placement.of(client) === from) {
        // A failed move's archive holds the client's messages and secrets, in a place that /forget does not reach.
        discardArchive(registry, step);
        if (from !== GATEWAY) placement.send(from, { kind: 'discard', ...step });
        if (to !== GATEWAY) placement.send(to, { kind: 'retire', ...step });
      }
    } catch (error) {
      log.error({ err: error, client }, "a moved client's old copy could not be cleared");
    }
    onEnd(client);
  }

  /** Sends all rosters to a shard that held no client, and so has not been getting changes. */
  #sendReaders(shard: string): void {
    const { install, placement, readers } = this.options.registry;
    if (shard === GATEWAY || placement.inUse().includes(shard)) return;
    install.commit(() => {
      for (const channel of readers.channels())
        placement.send(shard, { kind: 'readers', change: readers.snapshot(channel) });
    });
  }

  #reportFailure(client: string, to: string, error: unknown): void {
    const { registry, log } = this.options;
    const { install, settings } = registry;
    log.error({ err: error, client, to }, 'a client could not be moved, and stays where it is');
    const messages = shardMessages[settings.install.language];
    const notice = messages.notMoved(escapeMarkdown(client), escapeMarkdown(messageOf(error)));
    try {
      install.commit(() => firstTimeIn(install, `not-moved:${client}`, 6 * HOUR) && notifyOperators(registry, notice));
    } catch {
      // The disk may be what failed. The error is already logged.
    }
  }
}
