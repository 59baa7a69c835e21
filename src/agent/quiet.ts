// What happens to a conversation once nobody writes in it.
import { HOUR } from '../base/clock.ts';
import { reviewConversation } from '../memory/review.ts';
import { getConversation, updateConversation } from '../store/conversations.ts';
import { openRun } from '../store/runs.ts';
import { setTimer } from '../store/timers.ts';
import type { Kit } from '../tools/tool.ts';
import { endSegment, outsideSources } from './transcript.ts';

const MOST_REVIEW_TRIES = 3;

/** It gets a fresh prompt when it resumes. */
export function restConversation({ client }: Kit, id: string): void {
  client.commit(() => openRun(client, id) || endSegment({ client, conversation: getConversation(client, id) }));
}

/** A review that fails is tried a few more times, and again whenever the conversation goes on. */
export async function reviewWhenQuiet(kit: Kit, id: string, closing: AbortSignal): Promise<void> {
  const { client } = kit;
  if (openRun(client, id)?.state === 'working') return;
  const sources = outsideSources({ client, conversation: getConversation(client, id) });
  if ((await reviewConversation(kit, id, sources, closing)) || closing.aborted) return;
  client.commit(() => {
    const reviewFailures = getConversation(client, id).reviewFailures + 1;
    updateConversation(client, id, { reviewFailures });
    if (reviewFailures < MOST_REVIEW_TRIES)
      setTimer(client, 'review', id, client.clock.now() + 4 ** reviewFailures * HOUR);
  });
}
