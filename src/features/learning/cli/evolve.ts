import { forTerminal, onSkills } from '../../../cli/chat-command.ts';
import { type Invocation, print, tell } from '../../../core/cli/command.ts';
import { SECOND, sleep, systemClock } from '../../../core/util/clock.ts';
import { plain } from '../../../platforms/terminal/markdown.ts';

/** A running bot does the work, and this follows it. With none, following it is what does the work. */
export const run = (invocation: Invocation) =>
  onSkills(invocation, async (call, request) => {
    const id = await call('evolveSkill', request);
    for (let said = ''; ; await sleep(systemClock, SECOND)) {
      const { ended, text } = await call('followEvolution', { ...request, args: id });
      const shown = forTerminal(text, request.client, plain);
      if (ended) {
        print(shown);
        return ended === 'failed' ? 1 : undefined;
      }
      if (shown !== said) tell(shown);
      said = shown;
    }
  });
