// Picks the clients for a command typed in a review channel, which serves many.
import type { CommandInvocation } from '../chat/inbox.ts';
import type { Client } from '../clients/client.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { mayDecide } from '../clients/roles.ts';
import { findClientCommand } from '../commands/registry.ts';
import { pendingApprovals } from '../decisions/approvals.ts';
import { allGrants } from '../decisions/grants.ts';
import { pendingProposals } from '../decisions/proposals.ts';
import { unlessDamaged } from '../store/faults.ts';

export const ABOUT_APPROVALS = new Set(['approvals', 'approve', 'reject']);

const cardsOf = (client: Client) =>
  unlessDamaged(() => [...pendingApprovals(client), ...pendingProposals(client), ...allGrants(client)]);

/** The clients that the command is about, among those for which the sender may decide. */
export function reviewClients(registry: ClientRegistry, event: CommandInvocation): Client[] {
  const anyWillDo =
    findClientCommand(registry.features, event.name)?.anyClient && !registry.clientOfChannel(event.place.channel);
  if (!anyWillDo && !ABOUT_APPROVALS.has(event.name)) return [];
  const theirs = [...registry.settings.clients.values()]
    .filter(({ review_channel }) => review_channel === event.place.channel)
    .flatMap(({ id }) => registry.clientOrRemote(id) ?? [])
    .filter((client) => mayDecide(client, event.sender.id));
  // A client with a storage fault would hold the command, so another is preferred.
  const anyOne = () => [theirs.find(({ id }) => !registry.faults.has(id)) ?? theirs[0] ?? []].flat();
  if (anyWillDo) return anyOne();
  // Cards are stored on their client's shard, so the command goes to each shard, through one of its clients.
  const elsewhere = new Map(
    theirs.filter(({ isRemote }) => isRemote).map((one) => [registry.placement.of(one.id), one]),
  );
  const id = /\b[0-9a-f]{4,20}\b/.exec(event.args.toLowerCase())?.[0] ?? '';
  // A card has a timer, so only clients with something due can have one, and the others' databases stay closed.
  const due = new Set(registry.due.entries().map(([client]) => client));
  const concerned = theirs.filter(
    (client) => !client.isRemote && due.has(client.id) && cardsOf(client).some((row) => row.id.startsWith(id)),
  );
  if (id && concerned.length) return concerned;
  return concerned.length + elsewhere.size ? [...concerned, ...elsewhere.values()] : anyOne();
}
