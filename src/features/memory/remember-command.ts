// `/remember`, and the button with which a person shares what was remembered in their DM with the team.
import { type Audience, audienceKind, privateOwner, type Scope } from '../../core/chat/audience.ts';
import { action } from '../../core/chat/button-action.ts';
import type { Outgoing, Sender } from '../../core/chat/events.ts';
import type { Client } from '../../core/clients/client.ts';
import { roleIn } from '../../core/clients/roles.ts';
import type { Command, Reply } from '../../core/commands/command.ts';
import type { DecisionKind } from '../../core/decisions/kind.ts';
import { setTimer } from '../../core/store/timers.ts';
import { MINUTE } from '../../core/util/clock.ts';
import { type Address, sha256 } from '../../core/util/ids.ts';
import { escapeInvisible, escapeMarkdown, fenced } from '../../core/util/text.ts';
import { Draft } from './draft.ts';
import { sameText } from './entries.ts';
import { addFact, liveFacts, type Saved } from './facts.ts';
import { isProfile, type Located } from './files.ts';
import { changeMemory } from './journal.ts';
import { memoryMessages } from './messages.ts';
import { addTrait, isInferred, profileOf } from './profiles.ts';

/** The button names the exact text that was shown, so it shares nothing once the entry has been edited. */
const keyOf = ({ entry }: Located): string => sha256(entry.text).slice(0, 16);

function privateEntries(client: Client, person: Address): Located[] {
  const audience: Audience = `private:${person}`;
  return [...liveFacts(new Draft(client), audience), ...profileOf(client, [audience], person)];
}

/** The entry with this text and a share button, if this is a team member's DM. */
export function shareOffer(client: Client, scope: Scope, text: string): Outgoing | undefined {
  const owner = scope.clientFacing ? undefined : privateOwner(scope.audience);
  const found = owner && privateEntries(client, owner).find(({ entry }) => sameText(entry.text, text));
  if (!found) return undefined;
  const messages = memoryMessages[client.settings.language];
  return {
    text: `${fenced(escapeInvisible(found.entry.text))}\n\n${messages.shareHint}`,
    buttons: [{ label: messages.share, action: action('share-note', client, keyOf(found)) }],
  };
}

function shareEntry(client: Client, person: Sender, { audience, file, entry }: Located): Saved {
  const by = person.id;
  // Only the text was shown, so the entry's evidence and link stay behind.
  const meta = { by, via: 'approved', until: entry.meta.until } as const;
  const saved = changeMemory(client, { audience: 'team', action: 'remember', by }, (draft) =>
    isProfile(file)
      ? addTrait(draft, 'team', { person, text: entry.text, said: !isInferred(entry) }, meta)
      : addFact(draft, 'team', entry.text, meta),
  );
  if (saved !== 'secret')
    changeMemory(client, { audience, action: 'remove', by }, (draft) => draft.remove(file, entry));
  return saved;
}

function describeReaders(client: Client, saved: Saved, audience: Audience): string {
  const messages = memoryMessages[client.settings.language];
  return saved === 'secret'
    ? messages.secret
    : `${messages[saved]} ${messages.seenBy[audienceKind(audience)](escapeMarkdown(client.settings.name))}`;
}

/** Says who can see the saved entry, and in a DM offers to share it. */
export function confirmation(client: Client, saved: Saved, scope: Scope, text: string): Reply {
  const [readers, offer] = [describeReaders(client, saved, scope.audience), shareOffer(client, scope, text)];
  return offer ? { ...offer, text: `${readers}\n\n${offer.text}` } : readers;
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

export const shareNoteDecision: DecisionKind<Located> = {
  verbs: ['share-note'],
  load: ({ client, by, subject }) =>
    privateEntries(client, by.id).find((one) => keyOf(one) === subject) ??
    memoryMessages[client.settings.language].nothingToShare,
  mayDecide: ({ client, by }) =>
    (roleIn(client, by.id) ?? 'guest') !== 'guest' || memoryMessages[client.settings.language].nothingToShare,
  resolve({ client, by }, found) {
    const saved = shareEntry(client, by, found);
    if (saved === 'saved') consolidateSoon(client);
    return describeReaders(client, saved, 'team');
  },
};
