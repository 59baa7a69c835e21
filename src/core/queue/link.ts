// Requests and responses between processes, as BullMQ jobs. Either may be lost, or arrive twice or late.

import { Queue as BullQueue, Worker } from 'bullmq';
import { type Clock, SECOND } from '../util/clock.ts';
import { messageOf } from '../util/errors.ts';
import { newId } from '../util/ids.ts';
import type { Log } from '../util/log.ts';
import { TimeoutError, withTimeout } from '../util/timeout.ts';
import { openProducer, workerOptions } from './redis.ts';

type LinkMessage =
  | { kind: 'question'; id: string; from: string; name: string; input: unknown }
  | { kind: 'answer'; id: string; result?: unknown; error?: string };

export interface Link {
  /**
   * Rejects with the other side's error, or on a timeout. After a timeout the request may still have been carried out.
   */
  ask(address: string, name: string, input: unknown, timeoutMs?: number): Promise<unknown>;
  close(): Promise<void>;
}

interface Options {
  url: string;
  /** Shared by a gateway and its workers. */
  cluster: string;
  address: string;
  answer(name: string, input: unknown): unknown;
  clock: Clock;
  log: Log;
}

const DEFAULT_TIMEOUT = 4 * SECOND;
const CONCURRENCY = 32;

export function openLink({ url, cluster, address, answer, clock, log }: Options): Link {
  const producer = openProducer(url, log);
  const nameOf = (to: string) => encodeURIComponent(`link-${cluster}-${to}`);
  const queues = new Map<string, BullQueue<LinkMessage>>();
  const waiting = new Map<string, (message: { result?: unknown; error?: string }) => void>();
  let closed = false;

  function queueTo(to: string): BullQueue<LinkMessage> {
    const queue = queues.get(to) ?? new BullQueue<LinkMessage>(nameOf(to), producer.queueOptions).on('error', () => {});
    queues.set(to, queue);
    return queue;
  }

  async function post(to: string, message: LinkMessage): Promise<void> {
    await producer.firstAttempt;
    const problem = closed ? 'The link is closed.' : producer.problem();
    if (problem) throw new Error(problem);
    await queueTo(to).add(message.kind, message, { jobId: `job-${message.id}` });
  }

  async function take(message: LinkMessage): Promise<void> {
    if (closed) return;
    if (message.kind === 'answer') return waiting.get(message.id)?.(message);
    const outcome = await (async () => ({ result: await answer(message.name, message.input) }))().catch(
      (error: unknown) => ({ error: messageOf(error) }),
    );
    await post(message.from, { kind: 'answer', id: message.id, ...outcome }).catch(() => {});
  }

  // A stalled job is not retried, since its sender has timed out by then.
  const options = { ...workerOptions(url), concurrency: CONCURRENCY, maxStalledCount: 0 };
  const worker = new Worker<LinkMessage>(nameOf(address), ({ data }) => take(data), options).on('error', () => {});

  return {
    async ask(to, name, input, timeout = DEFAULT_TIMEOUT) {
      const id = newId();
      const exchange = () =>
        new Promise((resolve, reject) => {
          waiting.set(id, ({ result, error }) => (error === undefined ? resolve(result) : reject(new Error(error))));
          post(to, { kind: 'question', id, from: address, name, input }).catch(reject);
        });
      try {
        return await withTimeout(clock, timeout, exchange);
      } catch (error) {
        if (!(error instanceof TimeoutError)) throw error;
        // Otherwise every attempt would pile up in Redis while the other process is down.
        queueTo(to)
          .remove(`job-${id}`)
          .catch(() => {});
        throw new Error('It did not answer.');
      } finally {
        waiting.delete(id);
      }
    },
    async close() {
      closed = true;
      for (const settle of [...waiting.values()]) settle({ error: 'The link is closed.' });
      await worker.close(true);
      await Promise.all([...queues.values()].map((queue) => queue.close()));
      producer.close();
    },
  };
}
