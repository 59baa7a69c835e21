// A conversation is reviewed for lasting facts once it has gone quiet.

import { between } from 'drizzle-orm';
import type { ConversationContext } from '../../core/agent/context.ts';
import { outsideSources } from '../../core/agent/transcript.ts';
import type { Client } from '../../core/clients/client.ts';
import { conversations } from '../../core/store/client-schema.ts';
import { getConversation, updateConversation } from '../../core/store/conversations.ts';
import { openRun } from '../../core/store/runs.ts';
import { setTimer } from '../../core/store/timers.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { backoffDelay } from '../../core/util/backoff.ts';
import { HOUR, MINUTE } from '../../core/util/clock.ts';
import { reviewConversation } from './review.ts';

const BACKOFF = { first: 4 * HOUR, factor: 4 };
const TIMED_TRIES = 3;
const MAX_TRIES = 6;

export function reviewLater({ client, conversation }: ConversationContext): void {
  if (conversation.brief) return;
  setTimer(client, 'review', conversation.id, client.clock.now() + client.settings.memory.review_minutes * MINUTE);
}

/** Retries the reviews that used up their timed retries in an outage. It runs only after another review succeeds. */
function retryGivenUp(client: Client): void {
  const givenUp = between(conversations.reviewFailures, TIMED_TRIES, MAX_TRIES - 1);
  for (const { id } of client.db.select({ id: conversations.id }).from(conversations).where(givenUp).all())
    setTimer(client, 'review', id, client.clock.now());
}

/** A review that fails is tried a few more times, and again whenever the conversation goes on. */
export async function reviewWhenQuiet(context: ClientContext, id: string, closing: AbortSignal): Promise<void> {
  const { client } = context;
  if (openRun(client, id)?.state === 'working') return;
  const before = getConversation(client, id);
  const reviewed = await reviewConversation(context, id, outsideSources({ client, conversation: before }), closing);
  if (closing.aborted) return;
  client.commit(() => {
    const reviewFailures = reviewed ? 0 : before.reviewFailures + 1;
    updateConversation(client, id, { reviewFailures });
    if (!reviewed && reviewFailures < TIMED_TRIES)
      setTimer(client, 'review', id, client.clock.now() + backoffDelay(BACKOFF, before.reviewFailures));
    if (!before.reviewFailures && getConversation(client, id).reviewedRow > before.reviewedRow) retryGivenUp(client);
  });
}
