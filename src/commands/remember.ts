import { type Audience, audienceKind } from '../base/audience.ts';
import { MINUTE } from '../base/clock.ts';
import { literal } from '../base/text.ts';
import { memoryWording } from '../base/wording/memory.ts';
import type { Client } from '../clients/client.ts';
import { addFact, type Saved } from '../memory/facts.ts';
import { changeMemory } from '../memory/journal.ts';
import { setTimer } from '../store/timers.ts';
import type { Command } from './command.ts';

/** Says who can now see it. */
export function confirmation(client: Client, saved: Saved, audience: Audience): string {
  const words = memoryWording[client.settings.language];
  return saved === 'secret'
    ? words.secret
    : `${words[saved]} ${words.seenBy[audienceKind(audience)](literal(client.settings.name))}`;
}

export const rememberCommand: Command = {
  guests: true,
  run({ client, event, scope }) {
    if (!event.args.trim()) return memoryWording[client.settings.language].rememberWhat;
    const audience = event.direct && !scope.clientFacing ? 'team' : scope.audience;
    const by = event.sender.id;
    const saved = changeMemory(client, { audience, action: 'remember', by }, (draft) =>
      addFact(draft, audience, event.args, { by, via: 'command' }),
    );
    // Only a model can tell what this contradicts, and the command itself must not wait for one.
    if (saved === 'saved')
      setTimer(client, 'consolidate', 'soon', client.clock.now() + client.settings.memory.review_minutes * MINUTE);
    return confirmation(client, saved, audience);
  },
};
