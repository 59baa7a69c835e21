import type { Queue as BullQueue, RepeatOptions } from 'bullmq';
import { DAY, SECOND } from '../util/clock.ts';
import type { Log } from '../util/log.ts';
import type { Job, RepeatRule } from './queue.ts';

/** How soon an emptied Redis is noticed, when it stays connected. */
const CHECK_EVERY = 15 * SECOND;

function repeatOf(rhythm: RepeatRule): RepeatOptions {
  if ('cron' in rhythm) return { pattern: rhythm.cron, tz: rhythm.timezone };
  if ('at' in rhythm) return { every: DAY, startDate: rhythm.at, limit: 1 };
  const { everyMs, from } = rhythm;
  return { every: everyMs, startDate: from + Math.max(1, Math.ceil((Date.now() - from) / everyMs)) * everyMs };
}

/**
 * Keeps BullMQ's job schedulers in step with the clients' rules. They only wake the worker, so a mismatch is harmless.
 */
export function jobSchedulers(queue: BullQueue<Job>, connected: () => boolean, log: Log) {
  const wanted = new Map<string, RepeatRule[]>();
  const stale = new Set<string>();
  const idOf = (client: string, { id }: RepeatRule) => `${encodeURIComponent(client)}/${id}`;
  let work = Promise.resolve();
  /** The rule that each scheduler was last given, as JSON. Empty for one that an earlier process left. */
  let held = new Map<string, string>();

  async function upsert(client: string, rhythm: RepeatRule): Promise<void> {
    const [id, given] = [idOf(client, rhythm), JSON.stringify(rhythm)];
    if (held.get(id) === given) return;
    try {
      const job = { name: 'due', data: { client, conversation: '' } };
      if (await queue.upsertJobScheduler(id, repeatOf(rhythm), job)) held.set(id, given);
    } catch (error) {
      if (!connected()) throw error;
      // One rejected rule must not block the others.
      log.warn({ err: error, client, schedule: rhythm.id }, "no job scheduler; the worker's own clock fires it");
      await queue.removeJobScheduler(id);
      held.delete(id);
    }
  }

  async function match(): Promise<void> {
    if (!connected()) return;
    if ((await queue.getJobSchedulersCount()) !== held.size) {
      const present = (await queue.getJobSchedulers()).flatMap((scheduler) => scheduler?.key ?? []);
      held = new Map(present.map((id) => [id, held.get(id) ?? '']));
      for (const client of wanted.keys()) stale.add(client);
    }
    for (const client of [...stale]) {
      const rhythms = wanted.get(client) ?? [];
      const ids = rhythms.map((rhythm) => idOf(client, rhythm));
      const own = [...held.keys()].filter((id) => id.startsWith(`${encodeURIComponent(client)}/`));
      for (const id of own.filter((one) => !ids.includes(one))) {
        await queue.removeJobScheduler(id);
        held.delete(id);
      }
      for (const rhythm of rhythms) await upsert(client, rhythm);
      if (wanted.get(client) === rhythms) stale.delete(client);
    }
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
    keep(client: string, rhythms: RepeatRule[]): void {
      if (JSON.stringify(wanted.get(client)) === JSON.stringify(rhythms)) return;
      wanted.set(client, rhythms);
      stale.add(client);
      check();
    },
  };
}
