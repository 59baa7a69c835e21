import type { Queue as BullQueue, RepeatOptions } from 'bullmq';
import { DAY, SECOND } from '../base/clock.ts';
import type { Log } from '../base/log.ts';
import type { Job, Rhythm } from './queue.ts';

/** How soon an emptied Redis is noticed, when it stays connected. */
const CHECK_EVERY = 15 * SECOND;

function repeatOf(rhythm: Rhythm): RepeatOptions {
  if ('cron' in rhythm) return { pattern: rhythm.cron, tz: rhythm.timezone };
  if ('at' in rhythm) return { every: DAY, startDate: rhythm.at, limit: 1 };
  const { everyMs, from } = rhythm;
  return { every: everyMs, startDate: from + Math.max(1, Math.ceil((Date.now() - from) / everyMs)) * everyMs };
}

/** Makes BullMQ's job schedulers match what is wanted. They only wake the worker, so a mismatch costs nothing lasting. */
export function jobSchedulers(queue: BullQueue<Job>, connected: () => boolean, log: Log) {
  const wanted = new Map<string, Rhythm[]>();
  const stale = new Set<string>();
  const idOf = (client: string, { id }: Rhythm) => `${encodeURIComponent(client)}/${id}`;
  let work = Promise.resolve();
  let known = 0;

  async function match(): Promise<void> {
    if (!connected()) return;
    if ((await queue.getJobSchedulersCount()) < known) for (const client of wanted.keys()) stale.add(client);
    if (stale.size === 0) return;
    const present = (await queue.getJobSchedulers()).flatMap((scheduler) => scheduler?.key ?? []);
    for (const client of [...stale]) {
      const rhythms = wanted.get(client) ?? [];
      const ids = rhythms.map((rhythm) => idOf(client, rhythm));
      for (const id of present.filter((key) => key.startsWith(`${encodeURIComponent(client)}/`) && !ids.includes(key)))
        await queue.removeJobScheduler(id);
      for (const rhythm of rhythms) {
        await queue.upsertJobScheduler(idOf(client, rhythm), repeatOf(rhythm), {
          name: 'due',
          data: { client, conversation: '' },
        });
      }
      if (wanted.get(client) === rhythms) stale.delete(client);
    }
    known = await queue.getJobSchedulersCount();
  }

  function check(): void {
    work = work
      .then(match)
      .catch((error: unknown) => log.debug({ err: error }, 'job schedulers will be restored later'));
  }

  const timer = setInterval(check, CHECK_EVERY).unref();
  return {
    check,
    close: () => clearInterval(timer),
    keep(client: string, rhythms: Rhythm[]): void {
      if (JSON.stringify(wanted.get(client)) === JSON.stringify(rhythms)) return;
      wanted.set(client, rhythms);
      stale.add(client);
      check();
    },
  };
}
