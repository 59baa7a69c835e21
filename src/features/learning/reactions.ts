// A thumb on one of the bot's answers. It gets no reply and causes no model call.
import type { ReactionEvent } from '../../core/chat/events.ts';
import type { AdminApp } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { resolveAccess } from '../../core/ingress/admit.ts';
import { dmClient } from '../../core/ingress/dm-client.ts';
import { runThatSaid } from '../../core/store/posts.ts';
import { firstTime } from '../../core/store/state.ts';
import type { Log } from '../../core/util/log.ts';
import { addFeedback } from './outcomes/feedback.ts';

/** False if the message is no answer of this client's. */
function count(client: Client, event: ReactionEvent): boolean {
  const { key, place, messageId, sender, mark, vote, at } = event;
  const run = runThatSaid(client, place.channel, messageId);
  if (run && resolveAccess(client, event).role) {
    const given = { run, person: sender.id, source: `${messageId} ${mark}`, kind: vote, at };
    client.commit(() => firstTime(client, key) && addFeedback(client, given));
  }
  return run !== undefined;
}

export function takeReaction(app: AdminApp, event: ReactionEvent, log: Log): void {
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
      if (count(client, event)) return;
      if (client !== likely) app.release(client.id);
    } catch (error) {
      // One client's broken database must not stop a platform's stream.
      log.error({ err: error, client: id }, 'a reaction could not be stored');
    }
  }
}
