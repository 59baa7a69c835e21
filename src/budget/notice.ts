import { literal } from '../base/text.ts';
import { budgetWording } from '../base/wording/budget.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/directory.ts';
import { operatorPlaces, teamPlaces } from '../clients/roles.ts';
import { getConversation } from '../store/conversations.ts';
import { say } from '../store/outbox.ts';
import { firstTime } from '../store/state.ts';
import type { Cap, Purpose } from './meter.ts';

/** Once for each cap and period. A cap that is raised and reached again is news. */
export function tellCapReached(directory: Directory, client: Client, cap: Cap, { conversation }: Purpose): void {
  const key = `cap:${cap.of}:${cap.period}:${cap.usd}`;
  const { language, name } = client.settings;
  const told = client.commit(() => {
    if (!firstTime(client, key)) return [];
    const places = teamPlaces(client, conversation ? getConversation(client, conversation) : undefined);
    const words = budgetWording[language];
    // What the whole install spends is no business of one client's team.
    const text = cap.of === 'client' ? words.clientSpent(literal(name), cap) : words.sharedSpent(literal(name), cap);
    for (const place of places) say(client, place, text);
    return places;
  });
  if (cap.of === 'client') return;
  const { install, settings } = directory;
  install.commit(() => {
    if (!firstTime(install, key)) return;
    for (const place of operatorPlaces(settings.install)) {
      const knows = told.some(({ channel }) => channel === place.channel);
      if (!knows) say(install, place, budgetWording[settings.install.language].installSpent(cap));
    }
  });
}
