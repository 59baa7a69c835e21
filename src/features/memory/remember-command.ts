import { type Audience, audienceKind, type Scope } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { roleIn } from '../../core/clients/roles.ts';
import type { Command, Reply } from '../../core/commands/command.ts';
import type { DecisionKind } from '../../core/decisions/kind.ts';
import { setTimer } from '../../core/store/timers.ts';
import { MINUTE } from '../../core/util/clock.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { addFact, type Saved } from './facts.ts';
import type { Found } from './files.ts';
import { changeMemory } from './journal.ts';
import { memoryMessages } from './messages.ts';
import { offeredEntry, shareEntry, shareOffer } from './sharing.ts';

function whoSees(client: Client, saved: Saved, audience: Audience): string {
  const words = memoryMessages[client.settings.language];
  return saved === 'secret'
    ? words.secret
    : `${words[saved]} ${words.seenBy[audienceKind(audience)](escapeMarkdown(client.settings.name))}`;
}

/** Says who can see the saved entry, and in a DM offers to share it. */
export function confirmation(client: Client, saved: Saved, scope: Scope, text: string): Reply {
  const [said, offer] = [whoSees(client, saved, scope.audience), shareOffer(client, scope, text)];
  return offer ? { ...offer, text: `${said}\n\n${offer.text}` } : said;
}

/** Finding what a new fact contradicts needs a model call, which the command must not wait for. */
function consolidateSoon(client: Client): void {
  setTimer(client, 'consolidate', 'soon', client.clock.now() + client.settings.memory.review_minutes * MINUTE);
}

export const rememberCommand: Command = {
  name: 'remember',
  usage: { '': 'TEXT…' },
  description: { en: 'Save a fact for this client', zh: '为当前客户记住一件事' },
  takesHelpAsText: true,
  guests: true,
  run({ client, event, scope }) {
    if (!event.args.trim()) return memoryMessages[client.settings.language].rememberWhat;
    const { audience } = scope;
    const by = event.sender.id;
    const saved = changeMemory(client, { audience, action: 'remember', by }, (draft) =>
      addFact(draft, audience, event.args, { by, via: 'command' }),
    );
    if (saved === 'saved') consolidateSoon(client);
    return confirmation(client, saved, scope, event.args);
  },
};

export const shareNoteDecision: DecisionKind<Found> = {
  verbs: ['share-note'],
  load: ({ client, by, subject }) =>
    offeredEntry(client, by.id, subject) ?? memoryMessages[client.settings.language].nothingToShare,
  mayDecide: ({ client, by }) =>
    (roleIn(client, by.id) ?? 'guest') !== 'guest' || memoryMessages[client.settings.language].nothingToShare,
  resolve({ client, by }, found) {
    const saved = shareEntry(client, by, found);
    if (saved === 'saved') consolidateSoon(client);
    return whoSees(client, saved, 'team');
  },
};
