// A channel can pass to another client or audience while its platform keeps the old messages. The gateway records when
// that happened and adds the time to each message, so that the new owner reads nothing from before.
import { and, gt, lt, max, ne } from 'drizzle-orm';
import type { MessageEvent } from '../chat/events.ts';
import type { Client } from '../clients/client.ts';
import { seen } from '../store/common-schema.ts';
import type { Store } from '../store/database.ts';
import { getState, setState } from '../store/state.ts';
import { sha256 } from '../util/ids.ts';
import { type RoutedMessage, resolveAccess } from './admit.ts';

/** The fallback for a channel with no recorded owner. A Slack message's key begins with its channel. */
const lastRoutedElsewhere = ({ db }: Store, client: Client, channel: string): number =>
  db
    .select({ at: max(seen.at) })
    .from(seen)
    .where(and(gt(seen.key, `${channel}:`), lt(seen.key, `${channel};`), ne(seen.client, client.id)))
    .get()?.at ?? 0;

export function withHandover(install: Store, client: Client, event: MessageEvent): RoutedMessage {
  const { channel } = event.place;
  // The record outlives an erased client, whose messages the next owner must not read, so it holds only hashes.
  const key = `channel-owner:${sha256(channel).slice(0, 32)}`;
  const owner = sha256(`${client.stableId} ${resolveAccess(client, event).scope.audience}`).slice(0, 16);
  const [before, since] = getState(install, key)?.split(' ') ?? [];
  let handedOverAt = Number(since);
  if (before !== owner) {
    handedOverAt = before ? event.at : Math.min(event.at, lastRoutedElsewhere(install, client, channel));
    setState(install, key, `${owner} ${handedOverAt}`);
  }
  return handedOverAt ? { ...event, handedOverAt } : event;
}
