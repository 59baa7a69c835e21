// Stores an event with its client, or spools it for the client's shard. Either way it is on disk afterwards.

import type { ClientEvent, PersonEvent } from '../chat/events.ts';
import { capabilitiesOf } from '../chat/platforms.ts';
import type { Client } from '../clients/client.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { sendReply } from '../commands/command.ts';
import { isSharedPress } from '../decisions/press.ts';
import { shardMessages } from '../messages/shards.ts';
import { createConversation, findConversation, updateConversation } from '../store/conversations.ts';
import { TERMINAL } from '../util/ids.ts';
import { escapeMarkdown } from '../util/text.ts';
import { admit, resolveAccess } from './admit.ts';
import { applyEdit } from './edits.ts';

/** After downtime the gateway backfills the threads in which the bot was addressed, so it records which they are. */
function recordThread(remote: Client, event: PersonEvent): void {
  if (event.kind !== 'message' || !event.place.thread || !capabilitiesOf(remote, event.place.channel).backfill) return;
  const { scope } = resolveAccess(remote, event);
  const known = findConversation(remote, event.place, scope);
  if (known) updateConversation(remote, known.id, { activeAt: remote.clock.now() });
  else if (event.direct || event.addressee === 'bot')
    remote.commit(() => createConversation(remote, event.place, scope));
}

export function forward(registry: ClientRegistry, client: Client, event: ClientEvent): void {
  const { placement, install } = registry;
  const shard = placement.of(client.id);
  const send = () => placement.send(shard, { kind: 'event', client: client.id, event });
  if (event.kind === 'edit') {
    if (client.isRemote) send();
    else applyEdit(client, event);
  } else if (!client.isRemote || (event.kind === 'press' && isSharedPress(registry, event))) admit(client, event);
  else if (event.place.channel === TERMINAL) {
    const text = shardMessages[client.settings.language].elsewhere(escapeMarkdown(client.id), shard);
    install.commit(() => sendReply(install, event, text, false));
  } else {
    recordThread(client, event);
    send();
  }
}
