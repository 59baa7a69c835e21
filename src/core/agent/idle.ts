// What happens to a conversation once nobody writes in it.
import { between } from 'drizzle-orm';
import { reviewConversation } from '../../features/memory/review.ts';
import type { Client } from '../clients/client.ts';
import { conversations } from '../store/client-schema.ts';
import { getConversation, updateConversation } from '../store/conversations.ts';
import { openRun } from '../store/runs.ts';
import { setTimer } from '../store/timers.ts';
import type { ClientContext } from '../tools/tool.ts';
import { HOUR } from '../util/clock.ts';
import { outsideSources, renewSegment } from './transcript.ts';

const TIMED_TRIES = 3;
const MAX_TRIES = 6;

/** It gets a fresh prompt when it resumes. */
export function restConversation({ client }: ClientContext, id: string): void {
  client.commit(() => {
    if (openRun(client, id)) return;
    updateConversation(client, id, { skills: [] });
    renewSegment({ client, conversation: getConversation(client, id) });
  });
}

/** After an outage that outlasted their timed tries. An idle client never gets here, and so pays nothing. */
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
      setTimer(client, 'review', id, client.clock.now() + 4 ** reviewFailures * HOUR);
    if (!before.reviewFailures && getConversation(client, id).reviewedRow > before.reviewedRow) retryGivenUp(client);
  });
}
