// `/memory edit`. If the entry has more readers than the chat in which it is edited, the edit needs a card.

import type { Audience } from '../../core/chat/audience.ts';
import type { Sender } from '../../core/chat/events.ts';
import type { Client } from '../../core/clients/client.ts';
import { roleInChannel } from '../../core/clients/roles.ts';
import { type ProposalKind, propose } from '../../core/decisions/proposals.ts';
import { approvalMessages } from '../../core/messages/approvals.ts';
import type { Destination } from '../../core/store/outbox.ts';
import { UserError } from '../../core/util/errors.ts';
import { escapeInvisible, fenced } from '../../core/util/text.ts';
import { newEntry } from './entries.ts';
import { addFact, fitSnapshot } from './facts.ts';
import { carriedFile, entriesIn, isArchive, isProfile, type Located, today } from './files.ts';
import { changeMemory } from './journal.ts';
import { memoryMessages } from './messages.ts';
import { addTrait, carry } from './profiles.ts';

/** Stored in a proposal, so its fields must not change. */
interface EntryEdit {
  audience: Audience;
  file: string;
  id: string;
  text: string;
  person: Sender;
}

export function editEntry(client: Client, { audience, file, entry }: Located, text: string, person: Sender): void {
  const meta = { by: person.id, via: 'command' } as const;
  changeMemory(client, { audience, action: 'edit', by: meta.by }, (draft) => {
    if (!isProfile(file) && !isArchive(file)) {
      const next = newEntry(text, { date: today(client), ...meta }, entry.section);
      draft.replace(file, entry, next);
      fitSnapshot(draft, audience, next);
      return;
    }
    draft.remove(file, entry);
    if (isArchive(file)) addFact(draft, audience, text, meta);
    else if (file !== carriedFile(meta.by)) addTrait(draft, audience, { person, text, said: true }, meta);
    else if (carry(draft, meta.by, text) === 'full') throw new UserError(memoryMessages[client.settings.language].full);
  });
}

/** The author approves the card, since they could post the same text to the entry's readers anyway. */
export function proposeEntryEdit(
  client: Client,
  { audience, file, entry }: Located,
  text: string,
  person: Sender,
  origin: { place: Destination; audience: Audience },
): void {
  const messages = memoryMessages[client.settings.language];
  const payload: EntryEdit = { audience, file, id: entry.id, text, person };
  const change = fenced(escapeInvisible(`- ${entry.text}\n+ ${text}`), 'diff');
  const body = `${change}\n\n${messages.widerEditReaders[audience === 'team' ? 'team' : 'shared']}`;
  const card = { audience: origin.audience, decider: person.id, title: messages.widerEdit, body };
  propose(client, { kind: 'entry', payload, ...card }, [origin.place]);
}

export const entryProposal: ProposalKind<EntryEdit> = {
  name: 'entry',
  duplicateBy: 'body',
  accept(client, { payload: { audience, file, id, text, person } }, by) {
    const { language } = client.settings;
    const role = roleInChannel(client, by);
    // A guest's card is about their own profile, which is all that they can edit.
    if (!role || (role === 'guest' && audience === 'team')) return approvalMessages[language].notYours;
    const found = entriesIn(client, audience, [file]).find(({ entry }) => entry.id === id && !entry.meta.ended);
    if (!found) return memoryMessages[language].entryChanged;
    editEntry(client, found, text, person);
    return undefined;
  },
};
