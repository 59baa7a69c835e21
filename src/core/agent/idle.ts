// What happens to a conversation once nobody writes in it.
import { getConversation, updateConversation } from '../store/conversations.ts';
import { openRun } from '../store/runs.ts';
import type { ClientContext } from '../tools/tool.ts';
import { renewSegment } from './transcript.ts';

/** It gets a fresh prompt when it resumes. */
export function restConversation({ client }: ClientContext, id: string): void {
  client.commit(() => {
    if (openRun(client, id)) return;
    updateConversation(client, id, { skills: [] });
    renewSegment({ client, conversation: getConversation(client, id) });
  });
}
