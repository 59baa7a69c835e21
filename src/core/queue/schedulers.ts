import type { Queue as BullQueue, RepeatOptions } from 'bullmq';
import { DAY, SECOND } from '../util/clock.ts';
import type { Log } from '../util/log.ts';
import type { QueueJob, RepeatRule } from './queue.ts';

/** How soon an emptied Redis is noticed, when it stays connected. */
const CHECK_EVERY = 15 * SECOND;

function repeatOf(rule: RepeatRule): RepeatOptions {
  if ('cron' in rule) return { pattern: rule.cron, tz: rule.timezone };
  if ('at' in rule) return { every: DAY, startDate: rule.at, limit: 1 };
  const { everyMs, from } = rule;
  return { every: everyMs, startDate: from + Math.max(1, Math.ceil((Date.now() - from) / everyMs)) * everyMs };
}

/**
 * Keeps BullMQ's job schedulers in step with the clients' rules. They only wake the worker, so a mismatch is harmless.
 */
export function jobSchedulers(queue: BullQueue<QueueJob>, connected: () => boolean, log: Log) {
  const wanted = new Map<string, RepeatRule[]>();
  const stale = new Set<string>();
  const idOf = (client: string, { id }: RepeatRule) => `${encodeURIComponent(client)}/${id}`;
  let work = Promise.resolve();
  /** The rule that each scheduler was last given, as JSON. Empty for one that an earlier process left. */
  let held = new Map<string, string>();

  async function upsert(client: string, rule: RepeatRule): Promise<void> {
    const [id, given] = [idOf(client, rule), JSON.stringify(rule)];
    if (held.get(id) === given) return;
    try {
      const job = { name: 'due', data: { client, conversation: '' } };
      if (await queue.upsertJobScheduler(id, repeatOf(rule), job)) held.set(id, given);
    } catch (error) {
      if (!connected()) throw error;
      // One rejected rule must not block the others.
      log.warn({ err: error, client, schedule: rule.id }, "no job scheduler; the worker's own clock fires it");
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
      const rules = wanted.get(client) ?? [];
      const ids = rules.map((rule) => idOf(client, rule));
      const own = [...held.keys()].filter((id) => id.startsWith(`${encodeURIComponent(client)}/`));
      for (const id of own.filter((one) => !ids.includes(one))) {
        await queue.removeJobScheduler(id);
        held.delete(id);
      }
      for (const rule of rules) await upsert(client, rule);
      if (wanted.get(client) === rules) stale.delete(client);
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
    keep(client: string, rules: RepeatRule[]): void {
      if (JSON.stringify(wanted.get(client)) === JSON.stringify(rules)) return;
      wanted.set(client, rules);
      stale.add(client);
      check();
    },
  };
}
