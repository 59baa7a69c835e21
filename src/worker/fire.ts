// Starts the firing at the head of a schedule's queue. Until it has started it stays queued, so a crash repeats only this.
import { startRun } from '../agent/unattended.ts';
import { UserError } from '../base/errors.ts';
import { literal } from '../base/text.ts';
import { agentWording } from '../base/wording/agent.ts';
import { scheduleWording } from '../base/wording/schedules.ts';
import { type Firing, getFiring, openFirings } from '../schedules/firings.ts';
import { endFiring, pauseAndTell, stillHolds } from '../schedules/results.ts';
import { getSchedule } from '../schedules/schedules.ts';
import type { Source } from '../store/schedule-schema.ts';
import type { Kit } from '../tools/tool.ts';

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
};

/** `starting` holds the firings that this process is gathering for. */
export async function startNext(
  kit: Kit,
  schedule: string,
  starting: Set<string>,
  closing: AbortSignal,
): Promise<void> {
  const { client, log } = kit;
  const { language } = client.settings;
  const [firing] = openFirings(client, schedule);
  const key = `${client.id}/${firing?.id}`;
  if (firing?.state !== 'queued' || starting.has(key)) return;
  const { plan } = firing;
  if (!stillHolds(client, plan.destination) || (plan.draft && !stillHolds(client, plan.origin))) {
    client.commit(() => {
      const [row, why] = [getSchedule(client, schedule), scheduleWording[language].placeChanged];
      endFiring(client, firing.id, { kind: 'stopped', why });
      if (row) pauseAndTell(client, row, why);
    });
    return;
  }
  starting.add(key);
  try {
    const begin = await STARTERS[plan.source.kind](kit, firing, closing);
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
