// Follows a Telegram group to its new id, in its client's database and in the configuration.

import type { MovedEvent } from '../chat/events.ts';
import type { Client } from '../clients/client.ts';
import { isMeantForTeam } from '../clients/outsiders.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { clientFile, installFile, replaceAddress } from '../config/edit.ts';
import { moveChannel } from '../store/conversations.ts';
import { faultOf } from '../store/faults.ts';
import { UserError } from '../util/errors.ts';
import type { Log } from '../util/log.ts';

export function moveGroupIn(client: Client, { from, to }: Pick<MovedEvent, 'from' | 'to'>, log: Log): void {
  try {
    client.commit(() => {
      moveChannel(client, from, to);
      client.features.emit('channelMoved', client, from, to);
    });
  } catch (error) {
    // Throwing would hold up the other clients' events.
    if (faultOf(error) !== 'damaged') throw error;
    log.error({ client: client.id, from, to }, 'a group has a new id, which its damaged database cannot take');
  }
}

export function handleGroupMove(registry: ClientRegistry, { from, to }: MovedEvent, log: Log): void {
  const { configured, placement, readers } = registry;
  const client = registry.clientOfChannel(from);
  const reviewing = [...configured.clients.values()].filter(({ review_channel }) => review_channel === from);
  if (isMeantForTeam(configured, from)) readers.apply({ ...readers.snapshot(from), channel: to });
  try {
    if (client?.isRemote) placement.sendToOwner(client.id, { kind: 'moved', client: client.id, from, to });
    else if (client) moveGroupIn(client, { from, to }, log);
    for (const { id } of [...reviewing, ...(client ? [client] : [])])
      replaceAddress(clientFile(registry, id), from, to);
    if (configured.install.review_channel === from) replaceAddress(installFile(registry), from, to);
    registry.reload();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    log.error({ err: error, from, to }, 'a group has a new id, which must be put in the configuration by hand');
  }
}
