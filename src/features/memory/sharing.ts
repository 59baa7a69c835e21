// What is remembered in a DM is private. Its owner can move it to the team's memory with a button.

import { type Audience, privateOwner, type Scope } from '../../core/chat/audience.ts';
import { action } from '../../core/chat/button-action.ts';
import type { Outgoing, Sender } from '../../core/chat/events.ts';
import type { Client } from '../../core/clients/client.ts';
import { type Address, sha256 } from '../../core/util/ids.ts';
import { fenced, visible } from '../../core/util/text.ts';
import { Draft } from './draft.ts';
import { sameText } from './entries.ts';
import { addFact, liveFacts, type Saved } from './facts.ts';
import { type Found, isProfile } from './files.ts';
import { changeMemory } from './journal.ts';
import { memoryMessages } from './messages.ts';
import { addTrait, isInferred, profileOf } from './profiles.ts';

/** The button names the exact text that was shown, so it shares nothing once the entry has been edited. */
const keyOf = ({ entry }: Found): string => sha256(entry.text).slice(0, 16);

function privateEntries(client: Client, person: Address): Found[] {
  const audience: Audience = `private:${person}`;
  return [...liveFacts(new Draft(client), audience), ...profileOf(client, [audience], person)];
}

/** The entry with this text and a share button, if this is a team member's DM. */
export function shareOffer(client: Client, scope: Scope, text: string): Outgoing | undefined {
  const owner = scope.clientFacing ? undefined : privateOwner(scope.audience);
  const found = owner && privateEntries(client, owner).find(({ entry }) => sameText(entry.text, text));
  if (!found) return undefined;
  const words = memoryMessages[client.settings.language];
  return {
    text: `${fenced(visible(found.entry.text))}\n\n${words.shareHint}`,
    buttons: [{ label: words.share, action: action('share-note', client, keyOf(found)) }],
  };
}

/** The person's own entry that a button names. */
export const offeredEntry = (client: Client, person: Address, key: string): Found | undefined =>
  privateEntries(client, person).find((one) => keyOf(one) === key);

export function shareEntry(client: Client, person: Sender, { audience, file, entry }: Found): Saved {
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
