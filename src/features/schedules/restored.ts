// A restored home fires what fell due since its backup, and the original may have posted those results already.

import type { PlatformAdapter } from '../../core/chat/platform.ts';
import type { Client } from '../../core/clients/client.ts';
import { typedBeforeRestore } from '../../core/store/restored.ts';
import { resultKey } from '../../core/store/runs.ts';
import { MINUTE } from '../../core/util/clock.ts';
import { type Firing, runIdFor } from './firings.ts';
import { nextAfter } from './timing.ts';

/** One late firing stands for every time that has passed. This is the last of them. */
function latestDueTime({ plan: { timing, timezone }, dueAt }: Firing, now: number): number {
  const next = (after: number) => (timing && nextAfter(timing, timezone, after)) ?? Number.POSITIVE_INFINITY;
  let back = MINUTE;
  while (now - back > dueAt && next(now - back) > now) back *= 2;
  let latest = Math.max(dueAt, now - back);
  for (let at = next(latest); at <= now; at = next(at)) latest = at;
  return latest;
}

/** False where the platform cannot be asked. Delivery then labels the result as a possible repeat. */
export async function postedBeforeRestore(
  client: Client,
  channel: Pick<PlatformAdapter, 'find'> | undefined,
  firing: Firing,
) {
  if (firing.trigger !== 'due' || !channel?.find || !typedBeforeRestore(client, firing.dueAt)) return false;
  const dueAt = latestDueTime(firing, client.clock.now());
  const firstPart = `${resultKey(runIdFor({ ...firing, dueAt }))}-0`;
  return (await channel.find(firing.plan.destination, firstPart, dueAt).catch(() => undefined)) !== undefined;
}
