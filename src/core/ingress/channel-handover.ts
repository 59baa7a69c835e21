// A channel can pass to another client or another audience, and its platform keeps what was said before.
// The gateway sees every client's channels, so it notes when that happened, and passes the time on with each message.
import { and, gt, lt, max, ne } from 'drizzle-orm';
import type { MessageEvent } from '../chat/events.ts';
import type { Client } from '../clients/client.ts';
import { seen } from '../store/common-schema.ts';
import type { Store } from '../store/database.ts';
import { getState, setState } from '../store/state.ts';
import { sha256 } from '../util/ids.ts';
import { type RoutedMessage, resolveAccess } from './admit.ts';

/** For a channel with no note yet. The key of a Slack message begins with its channel. */
const lastRoutedElsewhere = ({ db }: Store, client: Client, channel: string): number =>
  db
    .select({ at: max(seen.at) })
    .from(seen)
    .where(and(gt(seen.key, `${channel}:`), lt(seen.key, `${channel};`), ne(seen.client, client.id)))
    .get()?.at ?? 0;

export function withHandover(install: Store, client: Client, event: MessageEvent): RoutedMessage {
  const { channel } = event.place;
  // The note outlives an erased client, whose messages the next must not read. Hashes keep its name and channels out.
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
