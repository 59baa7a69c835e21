import type { Log } from '../util/log.ts';
import type { Queue } from './queue.ts';

/** Loads only the driver in use, and does not wait for Redis. */
export async function openQueue(options: { redisUrl?: string | undefined; name: string; log: Log }): Promise<Queue> {
  const { redisUrl, name, log } = options;
  if (redisUrl) return (await import('./bullmq.ts')).bullQueue(redisUrl, name, log);
  return (await import('./embedded.ts')).embeddedQueue(log);
}
