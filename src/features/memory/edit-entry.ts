// `/memory edit`. If the entry has more readers than the chat in which it is edited, the edit needs a card.

import type { Audience } from '../../core/chat/audience.ts';
import type { Sender } from '../../core/chat/events.ts';
import type { Client } from '../../core/clients/client.ts';
import { propose } from '../../core/decisions/proposals.ts';
import type { Destination } from '../../core/store/outbox.ts';
import { UserError } from '../../core/util/errors.ts';
import { fenced, visible } from '../../core/util/text.ts';
import { newEntry } from './entries.ts';
import { addFact, fitSnapshot } from './facts.ts';
import { carriedFile, entriesIn, type Found, isArchive, isProfile, today } from './files.ts';
import { changeMemory } from './journal.ts';
import { memoryMessages } from './messages.ts';
import { addTrait, carry } from './profiles.ts';

/** Stored in a proposal, so its fields must not change. */
export interface EntryEdit {
  audience: Audience;
  file: string;
  id: string;
  text: string;
  person: Sender;
}

export function editEntry(client: Client, { audience, file, entry }: Found, text: string, person: Sender): void {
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
  { audience, file, entry }: Found,
  text: string,
  person: Sender,
  origin: { place: Destination; audience: Audience },
): void {
  const words = memoryMessages[client.settings.language];
  const payload: EntryEdit = { audience, file, id: entry.id, text, person };
  const change = fenced(visible(`- ${entry.text}\n+ ${text}`), 'diff');
  const body = `${change}\n\n${words.widerEditReaders[audience === 'team' ? 'team' : 'shared']}`;
  const card = { audience: origin.audience, decider: person.id, title: words.widerEdit, body };
  propose(client, { kind: 'entry', payload, ...card }, [origin.place]);
}

/** False if the entry is no longer the one on the card. */
export function applyEntryEdit(client: Client, { audience, file, id, text, person }: EntryEdit): boolean {
  const found = entriesIn(client, audience, [file]).find(({ entry }) => entry.id === id && !entry.meta.ended);
  if (found) editEntry(client, found, text, person);
  return found !== undefined;
}
