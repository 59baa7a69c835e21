// Starts the firing at the head of a schedule's queue. Until it has started it stays queued, so a crash repeats only this.

import { stopWork } from '../agent/runs.ts';
import { startRun } from '../agent/unattended.ts';
import { MINUTE, SECOND } from '../base/clock.ts';
import { UserError } from '../base/errors.ts';
import { platformOf } from '../base/ids.ts';
import { literal } from '../base/text.ts';
import { agentWording } from '../base/wording/agent.ts';
import { scheduleWording } from '../base/wording/schedules.ts';
import { stillHolds, teamPlaces } from '../clients/roles.ts';
import {
  advance,
  deleteEndedFirings,
  type Firing,
  getFiring,
  openFirings,
  updateFiring,
} from '../schedules/firings.ts';
import { postedBeforeRestore } from '../schedules/restored.ts';
import { endFiring, pauseAndTell } from '../schedules/results.ts';
import { getSchedule, sameTask } from '../schedules/schedules.ts';
import { ownerHasLeft, pauseForTakeover } from '../schedules/takeover.ts';
import { getConversation } from '../store/conversations.ts';
import type { Plan, Source } from '../store/schedule-schema.ts';
import { requireGitHubReaders } from '../tools/github/access.ts';
import type { Kit } from '../tools/tool.ts';
import { checkReaders } from './check-readers.ts';
import type { Services } from './stepper.ts';

/**
 * Gathers what the firing needs, and returns what to commit: `startRun`, or `endFiring` if no run is needed.
 * A `UserError` fails the firing with that reason.
 */
export type Starter = (kit: Kit, firing: Firing, closing: AbortSignal) => Promise<() => void>;

const STARTERS: Record<Source['kind'], Starter> = {
  task:
    async ({ client }, firing) =>
    () =>
      startRun(client, firing),
  webhook:
    async ({ client }, firing) =>
    () =>
      startRun(client, firing, firing.material === null ? undefined : { text: firing.material, source: 'a webhook' }),
  digest: async (kit, firing, closing) => (await import('./start-digest.ts')).startDigest(kit, firing, closing),
  watch: async (kit, firing, closing) => (await import('./start-watch.ts')).startWatch(kit, firing, closing),
  evolve: async (kit, firing, closing) => (await import('./start-evolution.ts')).startEvolution(kit, firing, closing),
};

const ASK_AGAIN_AFTER = 20 * SECOND;

async function placesHold({ client }: Kit, services: Services, plan: Plan): Promise<boolean> {
  await Promise.all([plan.destination, plan.origin].map(({ channel }) => checkReaders(services, channel)));
  return stillHolds(client, plan.destination) && (!plan.draft || stillHolds(client, plan.origin));
}

/** A run whose schedule has been changed or deleted must leave no result, note or grant behind. */
function stopIfOutdated({ client }: Kit, { schedule, trigger, plan, conversation }: Firing): void {
  const row = getSchedule(client, schedule);
  if (!conversation || (row ? sameTask(row.plan, plan) : trigger === 'dry')) return;
  client.commit(() => {
    stopWork({ client, conversation: getConversation(client, conversation) });
    if (!row) deleteEndedFirings(client, schedule);
  });
}

/** `starting` holds the firings that this process is gathering for. */
export async function startNext(
  kit: Kit,
  schedule: string,
  starting: Set<string>,
  services: Services,
  closing: AbortSignal,
): Promise<void> {
  const { client, log } = kit;
  const { language } = client.settings;
  const [firing] = openFirings(client, schedule);
  const key = `${client.id}/${firing?.id}`;
  if (firing?.state === 'running') stopIfOutdated(kit, firing);
  if (firing?.state !== 'queued' || starting.has(key)) return;
  const { plan } = firing;
  const row = getSchedule(client, schedule);
  if (row?.state === 'active' && ownerHasLeft(client, row.plan)) {
    client.commit(() => pauseForTakeover(client, row));
    return;
  }
  const holds = await placesHold(kit, services, plan).catch((error: unknown) => {
    log.warn({ err: error, client: client.id }, 'a schedule waits until it is known who reads its channel');
    client.commit(() => advance(client, schedule, ASK_AGAIN_AFTER));
  });
  if (holds === undefined || starting.has(key) || getFiring(client, firing.id)?.state !== 'queued') return;
  if (!holds) {
    client.commit(() => {
      const [row, why] = [getSchedule(client, schedule), scheduleWording[language].placeChanged];
      endFiring(client, firing.id, { kind: 'stopped', why });
      if (row) pauseAndTell(client, row, why, teamPlaces(client));
    });
    return;
  }
  if (firing.trigger === 'due' && !firing.late && client.clock.now() - firing.dueAt > MINUTE)
    client.commit(() => updateFiring(client, firing, { late: true }));
  starting.add(key);
  try {
    requireGitHubReaders(client, plan);
    const why = scheduleWording[language].postedBeforeRestore;
    const begin = (await postedBeforeRestore(
      client,
      services.channels.get(platformOf(plan.destination.channel)),
      firing,
    ))
      ? () => endFiring(client, firing.id, { kind: 'stopped', why })
      : await STARTERS[plan.source.kind](kit, firing, closing);
    // It may have been paused or deleted meanwhile.
    if (!closing.aborted) client.commit(() => getFiring(client, firing.id)?.state === 'queued' && begin());
  } catch (error) {
    if (closing.aborted) return;
    if (!(error instanceof UserError)) log.error({ err: error, client: client.id }, 'a schedule could not start');
    const why = error instanceof UserError ? literal(error.message) : agentWording[language].internal;
    client.commit(() => endFiring(client, firing.id, { kind: 'failed', why }));
  } finally {
    starting.delete(key);
  }
}
