// Hands an event to its client, here or on another shard. Either way it is on disk when this returns.

import { openCandidates } from '../../features/skills/staging.ts';
import { parseAction } from '../chat/button-action.ts';
import type { ClientEvent, PersonEvent } from '../chat/events.ts';
import { capabilitiesOf } from '../chat/platforms.ts';
import type { Client } from '../clients/client.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { answer } from '../commands/command.ts';
import { shardMessages } from '../messages/shards.ts';
import { createConversation, findConversation, updateConversation } from '../store/conversations.ts';
import { TERMINAL } from '../util/ids.ts';
import { escapeMarkdown } from '../util/text.ts';
import { admit, resolveAccess } from './admit.ts';
import { applyEdit } from './edits.ts';

/** The shared library is the gateway's, so its cards work while a worker is down. */
function concernsSharedLibrary({ library }: ClientRegistry, event: PersonEvent): boolean {
  const { verb, owner, subject } = parseAction(event.kind === 'press' ? event.action : '');
  return verb === 'skill' && (!owner || openCandidates(library).some(({ id }) => subject.endsWith(`:${id}`)));
}

/** After downtime the gateway backfills the threads in which the bot was addressed, so it notes which they are. */
function noteThread(standIn: Client, event: PersonEvent): void {
  if (event.kind !== 'message' || !event.place.thread || !capabilitiesOf(standIn, event.place.channel).backfill) return;
  const { scope } = resolveAccess(standIn, event);
  const known = findConversation(standIn, event.place, scope);
  if (known) updateConversation(standIn, known.id, { activeAt: standIn.clock.now() });
  else if (event.direct || event.addressee === 'bot')
    standIn.commit(() => createConversation(standIn, event.place, scope));
}

export function pass(registry: ClientRegistry, client: Client, event: ClientEvent): void {
  const { placement, install } = registry;
  const shard = placement.of(client.id);
  if (event.kind === 'edit') {
    if (client.standIn) placement.send(shard, { kind: 'event', client: client.id, event });
    else applyEdit(client, event);
  } else if (!client.standIn || concernsSharedLibrary(registry, event)) admit(client, event);
  else if (event.place.channel === TERMINAL) {
    const text = shardMessages[client.settings.language].elsewhere(escapeMarkdown(client.id), shard);
    install.commit(() => answer(install, event, text, false));
  } else {
    noteThread(client, event);
    placement.send(shard, { kind: 'event', client: client.id, event });
  }
}
