import { stopConversation } from '../../core/data/core-forget.ts';
import { type ForgetPart, reachesConversation } from '../../core/data/forget.ts';
import { allBackground } from './background.ts';

export const forget: ForgetPart = {
  background(erasing) {
    const { client, matcher } = erasing;
    for (const { conversation, command } of allBackground(client))
      if (reachesConversation(erasing, conversation) && matcher.matches(command))
        client.commit(() => stopConversation(client, conversation));
  },
};
