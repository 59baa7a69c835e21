// When to stop and learn. The learning itself runs from a timer, so no reply waits for it.
import { SECOND } from '../base/clock.ts';
import { getConversation, updateConversation } from '../store/conversations.ts';
import { type Run, updateRun } from '../store/runs.ts';
import { setTimer } from '../store/timers.ts';
import type { Talk } from './turn.ts';

const EVERY_CALLS = 15;
const COMPLEX_FROM_CALLS = 5;
/** Feedback often comes in several messages. */
const FEEDBACK_PAUSE = 30 * SECOND;

export function countToolCall({ client, conversation }: Talk, run: Run): void {
  if (conversation.brief) return;
  const toolCalls = getConversation(client, conversation.id).toolCalls + 1;
  updateConversation(client, conversation.id, { toolCalls });
  updateRun(client, run, { toolCalls: run.toolCalls + 1 });
  if (toolCalls % EVERY_CALLS === 0) setTimer(client, 'checkpoint', `${conversation.id}:calls`, client.clock.now());
}

export function checkpointAfter({ client, conversation: { id } }: Talk, run: Run): void {
  const now = client.clock.now();
  if (run.toolCalls >= COMPLEX_FROM_CALLS) setTimer(client, 'checkpoint', `${id}:task`, now);
  else if (run.followsSkill) setTimer(client, 'checkpoint', `${id}:feedback`, now + FEEDBACK_PAUSE);
}
