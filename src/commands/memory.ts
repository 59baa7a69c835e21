import { privateOwner } from '../base/audience.ts';
import { literal } from '../base/text.ts';
import { remember } from '../memory/snapshot.ts';
import { type Command, wordsOf } from './command.ts';

export const rememberCommand: Command = {
  guests: true,
  run({ client, event, scope }) {
    const words = wordsOf(client);
    if (!event.args.trim()) return words.rememberWhat;
    const audience = event.direct && !scope.clientFacing ? 'team' : scope.audience;
    const outcome = remember(client, audience, event.args, event.sender.id);
    if (outcome === 'secret') return words.secret;
    const seenBy = words.seenBy[privateOwner(audience) ? 'private' : (audience as 'team' | 'shared')];
    return `${words[outcome]} ${seenBy(literal(client.settings.name))}`;
  },
};
