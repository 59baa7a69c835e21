// Finds the client and the run whose answer someone reacted to. A reaction gets no reply and causes no model call.
import type { ReactionEvent } from '../chat/events.ts';
import type { AdminApp } from '../clients/app.ts';
import type { Client } from '../clients/client.ts';
import { runOfMessage } from '../store/posts.ts';
import { firstTime } from '../store/state.ts';
import type { Log } from '../util/log.ts';
import { resolveAccess } from './admit.ts';
import { dmClient } from './dm-client.ts';

/** False if the message is no answer of this client's. */
function deliver(client: Client, event: ReactionEvent): boolean {
  const { key, place, messageId } = event;
  const run = runOfMessage(client, place.channel, messageId);
  if (run && resolveAccess(client, event).role)
    client.commit(() => firstTime(client, key) && client.features.emit('reactionReceived', client, event, run));
  return run !== undefined;
}

export function handleReaction(app: AdminApp, event: ReactionEvent, log: Log): void {
  const { direct, sender, place } = event;
  const theirs = direct ? app.clientsOf(sender.id) : [];
  const likely = direct ? dmClient(app, sender.id, theirs) : app.clientOfChannel(place.channel);
  const { placement } = app;
  const away = [likely ?? [], theirs].flat().filter(({ id }) => !placement.isWorker && !placement.owns(id));
  for (const id of new Map(away.map(({ id }) => [placement.addressOf(id), id])).values())
    placement.sendToOwner(id, { kind: 'reaction', event });
  // A DM holds answers about clients that its person has since switched from.
  for (const id of new Set([likely?.id, ...theirs.map((one) => one.id)])) {
    const client = app.client(id);
    if (!client) continue;
    try {
      if (deliver(client, event)) return;
      if (client !== likely) app.release(client.id);
    } catch (error) {
      // One client's broken database must not stop a platform's stream.
      log.error({ err: error, client: id }, 'a reaction could not be stored');
    }
  }
}
