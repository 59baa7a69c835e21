import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/registry.ts';
import { operatorPlaces, teamPlaces } from '../clients/roles.ts';
import { budgetWording } from '../messages/budget.ts';
import { getConversation } from '../store/conversations.ts';
import type { Store } from '../store/database.ts';
import { say } from '../store/outbox.ts';
import { findSeen, firstTime } from '../store/state.ts';
import { literal } from '../util/text.ts';
import { type Cap, isSpent } from './caps.ts';
import type { Purpose } from './meter.ts';
import { postRaiseCard } from './raise.ts';

/** Every call near a cap comes here, so it looks before it takes a transaction. */
function once(store: Store, key: string, tell: () => void): void {
  if (!findSeen(store, key)) store.commit(() => firstTime(store, key) && tell());
}

const keyOf = (cap: Cap): string =>
  isSpent(cap)
    ? `cap:${cap.of}:${cap.period}:${cap.usd}:${cap.raises}`
    : `near-cap:${cap.of}:${cap.period}:${cap.configured}`;

export function tellOperators(directory: Directory, cap: Cap): void {
  const install = { store: directory.install, settings: directory.settings.install };
  const { installSpent, installNear } = budgetWording[install.settings.language];
  const text = (isSpent(cap) ? installSpent : installNear)(cap);
  once(install.store, keyOf(cap), () => postRaiseCard(install, cap, operatorPlaces(install.settings), text));
}

/** That a cap is near, or spent: each once a period. A cap that is raised and reached again is news. */
export function tellOfCap(directory: Directory, client: Client, cap: Cap, { conversation }: Purpose): void {
  const spent = isSpent(cap);
  const key = keyOf(cap);
  const { settings } = client;
  const [words, name] = [budgetWording[settings.language], literal(settings.name)];
  const team = () => teamPlaces(client, conversation ? getConversation(client, conversation) : undefined);
  if (cap.of === 'client') {
    const standing = spent ? words.clientSpent(name, cap) : words.clientNear(name, cap);
    const text = cap.isDefault ? `${standing}\n\n${words.aboutDefault(cap.configured)}` : standing;
    once(client, key, () => postRaiseCard({ store: client, settings }, cap, team(), text));
    return;
  }
  const operators = operatorPlaces(directory.settings.install);
  // A worker knows only its own part of the sum.
  if (!directory.placement.isWorker) tellOperators(directory, cap);
  if (!spent) return;
  // What the whole install spends is no business of one client's team.
  once(client, key, () => {
    for (const place of team())
      if (!operators.some(({ channel }) => channel === place.channel)) say(client, place, words.sharedSpent(name, cap));
  });
}
