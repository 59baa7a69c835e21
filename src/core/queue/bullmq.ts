// The queue on Redis. Every job has a unique id, so one that a crash left active never blocks another.

import { setTimeout as sleep } from 'node:timers/promises';
import { Queue as BullQueue, Worker } from 'bullmq';
import { MINUTE } from '../util/clock.ts';
import { newId } from '../util/ids.ts';
import type { Log } from '../util/log.ts';
import type { Queue, QueueJob } from './queue.ts';
import { openProducer, workerOptions } from './redis.ts';
import { redisReason } from './redis-url.ts';
import { jobSchedulers } from './schedulers.ts';

export function bullQueue(url: string, name: string, log: Log): Queue {
  const queueName = encodeURIComponent(name);
  const producer = openProducer(url, log);
  const queue = new BullQueue<QueueJob>(queueName, producer.queueOptions);
  queue.on('error', () => {}); // The producer has logged it.
  const schedulers = jobSchedulers(queue, () => !closing && !producer.problem(), log);
  const inFlight = new Set<Promise<void>>();
  const unrecorded = new Set<string | undefined>();
  let worker: Worker<QueueJob> | undefined;
  let refusal: string | undefined;
  let closing: Promise<void> | undefined;
  let quietUntil = 0;
  producer.redis.on('ready', () => {
    refusal = undefined;
    schedulers.check();
  });

  function reportWorkerError(error: Error): void {
    if (closing || producer.problem() || Date.now() < quietUntil) return;
    quietUntil = Date.now() + MINUTE;
    log.warn({ reason: redisReason(error, url) }, 'the queue worker met a Redis error');
  }

  // BullMQ's own graceful close would wait for ever if Redis were down.
  async function shutDown(): Promise<void> {
    schedulers.close();
    await worker?.pause(true);
    await Promise.all(inFlight);
    for (let tries = 0; tries < 100 && unrecorded.size && !producer.problem(); tries++) await sleep(10);
    await worker?.close(true);
    await queue.close();
    producer.close();
  }

  return {
    async add(job) {
      await producer.firstAttempt;
      const problem = closing ? 'The queue is closed.' : producer.problem();
      if (problem) throw new Error(problem);
      try {
        await queue.add('step', job, { jobId: `job-${newId()}` });
        refusal = undefined;
      } catch (error) {
        refusal = `Redis did not take a job (${redisReason(error, url)}).`;
        throw new Error(refusal);
      }
    },
    work(handle, concurrency) {
      const run = async (job: QueueJob) => {
        try {
          if (!closing) await handle(job);
        } catch (err) {
          log.error({ err, ...job }, 'job failed');
        }
      };
      const track = async ({ id, data }: { id?: string; data: QueueJob }) => {
        const running = run(data);
        inFlight.add(running);
        unrecorded.add(id);
        await running;
        inFlight.delete(running);
      };
      worker = new Worker<QueueJob>(queueName, track, { ...workerOptions(url), concurrency });
      worker.on('completed', ({ id }) => unrecorded.delete(id));
      worker.on('error', (error) => {
        // Redis may have lost these jobs, and then `completed` never fires for them.
        unrecorded.clear();
        reportWorkerError(error);
      });
    },
    keep: schedulers.keep,
    health() {
      const detail = closing ? 'The queue is closed.' : (producer.problem() ?? refusal);
      return detail ? { ok: false, detail } : { ok: true };
    },
    close() {
      closing ??= shutDown();
      return closing;
    },
  };
}
