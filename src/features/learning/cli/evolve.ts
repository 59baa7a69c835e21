import { withChatInput } from '../../../core/cli/chat-command.ts';
import { type Invocation, print, tell } from '../../../core/cli/command.ts';
import { SECOND, sleep, systemClock } from '../../../core/util/clock.ts';
import { evolveSkillRequest, followEvolutionRequest } from '../requests.ts';

/** A running bot does the work, and this follows it. With none, following it is what does the work. */
export const run = (invocation: Invocation) =>
  withChatInput(invocation, async (call, request) => {
    const id = await call(evolveSkillRequest, request);
    for (let said = ''; ; await sleep(systemClock, SECOND)) {
      const { ended, text } = await call(followEvolutionRequest, { ...request, args: id });
      const shown = invocation.render(text, { client: request.client });
      if (ended) {
        print(shown);
        return ended === 'failed' ? 1 : undefined;
      }
      if (shown !== said) tell(shown);
      said = shown;
    }
  });
