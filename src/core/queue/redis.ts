import { Redis } from 'ioredis';
import { backoffDelay } from '../util/backoff.ts';
import { SECOND } from '../util/clock.ts';
import type { Log } from '../util/log.ts';
import { checkRedisUrl, redisReason } from './redis-url.ts';

const CONNECTION = {
  protocol: 2,
  connectTimeout: 3 * SECOND,
  disconnectTimeout: 100,
  retryStrategy: (attempt: number) => backoffDelay({ first: 50, step: 50, max: SECOND }, attempt - 1),
  // After a failover the old primary stays connected but takes no writes.
  reconnectOnError: (error: Error) => error.message.startsWith('READONLY'),
} as const;

// BullMQ never repeats a start-up check that an outage interrupted. `steward doctor` makes those checks instead.
const COMMON = { prefix: 'steward', skipVersionCheck: true, skipWaitingForReady: true };
const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };

export const workerOptions = (url: string) => ({
  ...COMMON,
  connection: { ...CONNECTION, url, socketTimeout: 30 * SECOND },
  runRetryDelay: SECOND,
});

/** The connection that adds jobs. It fails fast while Redis is down, and logs each outage once. */
export function openProducer(url: string, log: Log) {
  checkRedisUrl(url);
  const redis = new Redis(url, {
    ...CONNECTION,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    socketTimeout: 3 * SECOND,
  });
  let reason: string | undefined;
  redis.on('error', (error) => {
    const first = reason === undefined;
    reason = redisReason(error, url);
    if (first) log.warn({ reason }, 'Redis is out of reach; work waits until it is back');
  });
  redis.on('ready', () => {
    if (reason !== undefined) log.info('Redis is back');
    reason = undefined;
  });
  // Without traffic, a Redis that has hung would look healthy.
  const heartbeat = setInterval(() => redis.ping().catch(() => {}), 10 * SECOND).unref();
  return {
    redis,
    queueOptions: { ...COMMON, connection: redis, skipMetasUpdate: true, defaultJobOptions },
    firstAttempt: new Promise<void>((done) => redis.once('ready', done).once('close', done)),
    problem: () => (redis.status === 'ready' ? undefined : `Redis is out of reach (${reason ?? 'connecting'}).`),
    close() {
      clearInterval(heartbeat);
      redis.disconnect();
    },
  };
}
