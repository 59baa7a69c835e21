// A scheduled digest needs no agent run: code gathers it, and its cursor advances on delivery.

import type { Client } from '../../core/clients/client.ts';
import { closeProposal, pendingProposals } from '../../core/decisions/proposals.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { canonicalJson } from '../../core/util/text.ts';
import {
  type Draft,
  endFiring,
  type Firing,
  firingsOf,
  getFiring,
  getSchedule,
  updateFiring,
} from '../schedules/index.ts';
import { messagesOf } from './access.ts';
import { writeDigest } from './digest.ts';
import { type Cursor, firstCursor, gather, parseCursor } from './gather.ts';

const FIRINGS_SEARCHED = 100;

function cursorFor(client: Client, firing: Firing, now: number): Cursor {
  const kept = parseCursor(getSchedule(client, firing.schedule)?.cursor);
  if (kept) return kept;
  const earlier = firingsOf(client, firing.schedule, FIRINGS_SEARCHED).filter(
    ({ id, trigger, plan }) => id < firing.id && trigger !== 'dry' && plan.source.kind === 'digest',
  );
  // The cursor is missing after a change of repositories, or if every firing so far failed.
  const readAt = earlier.find(({ state }) => state === 'delivered' || state === 'silent')?.startedAt;
  return readAt ? { readAt, marks: {} } : firstCursor(earlier.at(-1)?.dueAt ?? now);
}

/** Cancels pending drafts. The new digest includes their content, so approving both would repeat it. */
function withdrawDrafts(client: Client, schedule: string): void {
  const { replaced } = messagesOf(client);
  for (const proposal of pendingProposals(client)) {
    const drafted = proposal.kind === 'draft' ? getFiring(client, (proposal.payload as Draft).firing) : undefined;
    if (drafted?.schedule !== schedule || drafted.plan.source.kind !== 'digest') continue;
    closeProposal(client, proposal, 'cancelled', { body: replaced });
    updateFiring(client, drafted, { detail: replaced });
  }
}

export async function startDigest(
  context: ClientContext,
  repositories: string[] | undefined,
  firing: Firing,
  signal: AbortSignal,
): Promise<() => void> {
  const { client } = context;
  const { prompt, timezone, destination } = firing.plan;
  const startedAt = client.clock.now();
  const last = cursorFor(client, firing, startedAt);
  const gathered = await gather(client, last, repositories, signal);
  const { clientFacing } = destination;
  const text = await writeDigest(context, gathered, { since: last.readAt, timezone, prompt, clientFacing, signal });
  // A draft was approved meanwhile and moved the cursor, so start again.
  if (canonicalJson(cursorFor(client, firing, startedAt)) !== canonicalJson(last))
    return startDigest(context, repositories, firing, signal);
  return () => {
    const dry = firing.trigger === 'dry';
    if (!dry) withdrawDrafts(client, firing.schedule);
    updateFiring(client, firing, { startedAt, unread: gathered.unread, cursor: dry ? null : gathered.cursor });
    endFiring(client, firing.id, { kind: 'result', text, sources: ['GitHub'] });
  };
}
