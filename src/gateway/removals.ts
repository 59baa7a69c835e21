// Notices who has been taken off a client's lists, also while the bot was off, and pauses their schedules.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Address } from '../base/ids.ts';
import type { Directory } from '../clients/directory.ts';
import type { ClientSettings, Settings } from '../clients/settings.ts';
import { allSchedules } from '../schedules/schedules.ts';
import { pauseForTakeover } from '../schedules/takeover.ts';
import { unlessDamaged } from '../store/faults.ts';
import { getState, setState } from '../store/state.ts';

interface People {
  team: Address[];
  guests: Address[];
}

const keyOf = (client: string): string => `people:${client}`;

const peopleOf = ({ install }: Settings, { approvers, members, guests }: ClientSettings): People => ({
  team: [...install.operators, ...approvers, ...members],
  guests,
});

const removedSince = (before: People, { team, guests }: People): Address[] => [
  ...before.team.filter((person) => !team.includes(person)),
  ...before.guests.filter((person) => !team.includes(person) && !guests.includes(person)),
];

function pauseSchedulesOf(directory: Directory, id: string, removed: Address[]): void {
  const client = directory.client(id);
  if (!client) return;
  const theirs = unlessDamaged(() => allSchedules(client)).filter(
    ({ state, plan }) => state === 'active' && removed.includes(plan.owner.id),
  );
  if (theirs.length) client.commit(() => theirs.map((schedule) => pauseForTakeover(client, schedule)));
  else directory.release(id);
}

export async function noticeRemovals(directory: Directory, closing: AbortSignal): Promise<void> {
  const { install, configured } = directory;
  const changes: [key: string, people: string][] = [];
  for (const settings of configured.clients.values()) {
    const now = peopleOf(configured, settings);
    const [before, record] = [getState(install, keyOf(settings.id)), JSON.stringify(now)];
    if (before === record) continue;
    changes.push([keyOf(settings.id), record]);
    const removed = before ? removedSince(JSON.parse(before), now) : [];
    if (!removed.length) continue;
    pauseSchedulesOf(directory, settings.id, removed);
    // Removing an operator opens every client's database.
    await nextTurn();
    if (closing.aborted) return;
  }
  if (changes.length) install.commit(() => changes.map(([key, people]) => setState(install, key, people)));
}
