// Notices the people and channels that have been taken off a client's lists, also while the bot was off.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { handoverKey } from '../agent/threads.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import type { ClientSettings, Settings } from '../config/settings.ts';
import { unlessDamaged } from '../store/faults.ts';
import { getState, setState } from '../store/state.ts';
import type { Address } from '../util/ids.ts';

interface Lists {
  team: Address[];
  guests: Address[];
  channels?: Address[];
}

const keyOf = (client: string): string => `people:${client}`;

const listsOf = ({ install }: Settings, client: ClientSettings): Required<Lists> => ({
  team: [...install.operators, ...client.approvers, ...client.members],
  guests: client.guests,
  channels: [...client.channels, ...client.shared_channels],
});

const removedSince = (before: Lists, { team, guests }: Lists): Address[] => [
  ...before.team.filter((person) => !team.includes(person)),
  ...before.guests.filter((person) => !team.includes(person) && !guests.includes(person)),
];

export async function detectRemovals(registry: ClientRegistry, stopSignal: AbortSignal): Promise<void> {
  const { install, configured } = registry;
  const changes: [key: string, people: string][] = [];
  for (const settings of configured.clients.values()) {
    const now = listsOf(configured, settings);
    const [before, record] = [getState(install, keyOf(settings.id)), JSON.stringify(now)];
    if (before === record) continue;
    changes.push([keyOf(settings.id), record]);
    const earlier: Lists = before ? JSON.parse(before) : now;
    const removed = removedSince(earlier, now);
    const lost = earlier.channels?.filter((channel) => !now.channels.includes(channel)) ?? [];
    if (!removed.length && !lost.length) continue;
    const client = registry.client(settings.id);
    if (!client) continue;
    // If a channel comes back, its platform holds what another client said meanwhile, so its old handover time is void.
    unlessDamaged(() => lost.map((channel) => setState(client, handoverKey(channel), undefined)));
    if (removed.length) unlessDamaged(() => client.features.emit('peopleRemoved', client, removed));
    // Removing an operator opens every client's database.
    registry.release(client.id);
    await nextTurn();
    if (stopSignal.aborted) return;
  }
  if (changes.length) install.commit(() => changes.map(([key, people]) => setState(install, key, people)));
}
