import { getConversation, updateConversation } from '../store/conversations.ts';
import { openRun } from '../store/runs.ts';
import type { ClientContext } from '../tools/tool.ts';
import { renewSegment } from './transcript.ts';

/** Resets an idle conversation's prompt and loaded skills, so that it resumes with current ones. */
export function resetIdleConversation({ client }: ClientContext, id: string): void {
  client.commit(() => {
    if (openRun(client, id)) return;
    updateConversation(client, id, { skills: [] });
    renewSegment({ client, conversation: getConversation(client, id) });
  });
}
