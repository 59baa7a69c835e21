// Starts the firing at the head of a schedule's queue. It stays queued until it has started, so a crash is retried.

import { stopWork } from '../../core/agent/runs.ts';
import type { Client } from '../../core/clients/client.ts';
import { isPlaceStillValid, teamPlaces } from '../../core/clients/roles.ts';
import { agentMessages } from '../../core/messages/agent.ts';
import { limitMessages } from '../../core/messages/limits.ts';
import type { FeatureHost } from '../../core/runtime/job.ts';
import { getConversation } from '../../core/store/conversations.ts';
import { typedBeforeRestore } from '../../core/store/restored.ts';
import { resultKey } from '../../core/store/runs.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { MINUTE, SECOND } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { platformOf } from '../../core/util/ids.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import {
  deleteEndedFirings,
  type Firing,
  getFiring,
  openFirings,
  runIdFor,
  updateFiring,
  wakeQueue,
} from './firings.ts';
import { scheduleMessages } from './messages.ts';
import { endFiring, pauseAndNotify } from './results.ts';
import { getSchedule, sameTask } from './schedules.ts';
import { sourceOf } from './source.ts';
import type { Plan } from './tables.ts';
import { ownerHasLeft, pauseForTakeover } from './takeover.ts';
import { nextAfter } from './timing.ts';

const RETRY_AFTER = 20 * SECOND;

async function targetsStillValid(client: Client, host: FeatureHost, plan: Plan): Promise<boolean> {
  await Promise.all([plan.destination, plan.origin].map(({ channel }) => host.checkReaders(channel)));
  return isPlaceStillValid(client, plan.destination) && (!plan.draft || isPlaceStillValid(client, plan.origin));
}

/** The last of the missed times that a late firing covers. */
function latestDueTime({ plan: { timing, timezone }, dueAt }: Firing, now: number): number {
  const next = (after: number) => (timing && nextAfter(timing, timezone, after)) ?? Number.POSITIVE_INFINITY;
  let back = MINUTE;
  while (now - back > dueAt && next(now - back) > now) back *= 2;
  let latest = Math.max(dueAt, now - back);
  for (let at = next(latest); at <= now; at = next(at)) latest = at;
  return latest;
}

/**
 * A restored home fires what fell due since the backup, and the original may have posted that result already.
 * Returns false if the platform cannot be searched. Delivery then labels the result as a possible repeat.
 */
async function postedBeforeRestore(client: Client, host: FeatureHost, firing: Firing): Promise<boolean> {
  const channel = host.channels.get(platformOf(firing.plan.destination.channel));
  if (firing.trigger !== 'due' || !channel?.find || !typedBeforeRestore(client, firing.dueAt)) return false;
  const dueAt = latestDueTime(firing, client.clock.now());
  const firstPart = `${resultKey(runIdFor({ ...firing, dueAt }))}-0`;
  return (await channel.find(firing.plan.destination, firstPart, dueAt).catch(() => undefined)) !== undefined;
}

/** A run whose schedule has been changed or deleted must leave no result, note or grant behind. */
function stopIfOutdated(client: Client, { schedule, trigger, plan, conversation }: Firing): void {
  const row = getSchedule(client, schedule);
  if (!conversation || (row ? sameTask(row.plan, plan) : trigger === 'dry')) return;
  client.commit(() => {
    stopWork({ client, conversation: getConversation(client, conversation) });
    if (!row) deleteEndedFirings(client, schedule);
  });
}

/** Fails the next firing. Called when starting it has crashed or hung the bot twice. */
export function failNext(client: Client, schedule: string): void {
  const [firing] = openFirings(client, schedule);
  const { why } = limitMessages[client.settings.language].setAside;
  if (firing?.state === 'queued') endFiring(client, firing.id, { kind: 'failed', why });
}

/** `starting` holds the firings whose source this process is reading now. */
export async function startNext(
  context: ClientContext,
  schedule: string,
  starting: Set<string>,
  host: FeatureHost,
  shutdown: AbortSignal,
): Promise<void> {
  const { client, log } = context;
  const { language } = client.settings;
  const [firing] = openFirings(client, schedule);
  const key = `${client.id}/${firing?.id}`;
  if (firing?.state === 'running') stopIfOutdated(client, firing);
  if (firing?.state !== 'queued' || starting.has(key)) return;
  const { plan } = firing;
  const row = getSchedule(client, schedule);
  if (row?.state === 'active' && ownerHasLeft(client, row.plan)) {
    client.commit(() => pauseForTakeover(client, row));
    return;
  }
  const isValid = await targetsStillValid(client, host, plan).catch((error: unknown) => {
    log.warn({ err: error, client: client.id }, 'a schedule waits until it is known who reads its channel');
    client.commit(() => wakeQueue(client, schedule, RETRY_AFTER));
  });
  if (isValid === undefined || starting.has(key) || getFiring(client, firing.id)?.state !== 'queued') return;
  if (!isValid) {
    client.commit(() => {
      const [row, why] = [getSchedule(client, schedule), scheduleMessages[language].placeChanged];
      endFiring(client, firing.id, { kind: 'stopped', why });
      if (row) pauseAndNotify(client, row, why, teamPlaces(client));
    });
    return;
  }
  if (firing.trigger === 'due' && !firing.late && client.clock.now() - firing.dueAt > MINUTE)
    client.commit(() => updateFiring(client, firing, { late: true }));
  starting.add(key);
  try {
    const kind = sourceOf(client, plan);
    kind.check?.(client, plan.source, plan);
    const why = scheduleMessages[language].postedBeforeRestore;
    const begin = (await postedBeforeRestore(client, host, firing))
      ? () => endFiring(client, firing.id, { kind: 'stopped', why })
      : await kind.start(context, plan.source, firing, shutdown);
    // The schedule may have been paused or deleted meanwhile.
    if (!shutdown.aborted) client.commit(() => getFiring(client, firing.id)?.state === 'queued' && begin());
  } catch (error) {
    if (shutdown.aborted) return;
    if (!(error instanceof UserError)) log.error({ err: error, client: client.id }, 'a schedule could not start');
    const why = error instanceof UserError ? escapeMarkdown(error.message) : agentMessages[language].internal;
    client.commit(() => endFiring(client, firing.id, { kind: 'failed', why }));
  } finally {
    starting.delete(key);
  }
}
