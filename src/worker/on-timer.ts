import PQueue from 'p-queue';
import { restConversation, reviewWhenQuiet } from '../agent/quiet.ts';
import { expireApproval } from '../approvals/approvals.ts';
import { expireProposal } from '../approvals/proposals.ts';
import { consolidate } from '../memory/consolidate.ts';
import type { TimerKind } from '../store/timers.ts';
import type { Kit } from '../tools/tool.ts';

/** It may run twice for one timer, if the process stops before the timer is cleared. */
type TimerHandler = (kit: Kit, subject: string, closing: AbortSignal) => unknown;

/** Every client's night falls at once, and people's requests must not queue behind that at the provider. */
const UPKEEP_AT_ONCE = 3;

export function timerHandlers(): Record<TimerKind, TimerHandler> {
  const upkeep = new PQueue({ concurrency: UPKEEP_AT_ONCE });
  const inTurn =
    (handler: TimerHandler): TimerHandler =>
    (kit, subject, closing) =>
      upkeep.add(async () => closing.aborted || handler(kit, subject, closing));
  return {
    approval: ({ client }, id) => expireApproval(client, id),
    proposal: ({ client }, id) => expireProposal(client, id),
    idle: restConversation,
    review: inTurn(reviewWhenQuiet),
    consolidate: inTurn((kit, occasion, closing) => consolidate(kit, occasion !== 'dated', closing)),
    // Erased rows stay in the write-ahead log until it is emptied.
    purge: ({ client }) => client.db.$client.pragma('wal_checkpoint(TRUNCATE)'),
  };
}
