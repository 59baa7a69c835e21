// After a restore, an import or a database that was put back by hand, repeats the erasures that it undid.

import type { AdminApp } from '../../core/clients/app.ts';
import type { Search } from '../../core/search/search.ts';
import { unlessDamaged } from '../../core/store/faults.ts';
import {
  clientErasedAt,
  finishErasure,
  forgetMessages,
  logClientErased,
  queueUndoneErasures,
} from '../forget/index.ts';
import { erasableClients, eraseClient } from '../retention/index.ts';

/** For one client, or with `backedUpAt` for a whole restored home. Returns what to tell the operator. */
export async function repeatErasures(
  app: AdminApp,
  search: Search,
  { client: only, backedUpAt = Number.POSITIVE_INFINITY }: { client?: string; backedUpAt?: number },
): Promise<string[]> {
  const messages = forgetMessages[app.settings.install.language];
  const told: string[] = [];
  let repeated = 0;
  for (const id of only ? [only] : erasableClients(app.home)) {
    const stableId = app.stableIdOf(id);
    const erasedAt = clientErasedAt(app.home, stableId);
    if (erasedAt > backedUpAt && app.placement.owns(id)) {
      await eraseClient(app, id, false, true);
      // A later client of that id, in a later backup, must not count as erased.
      logClientErased(app.home, stableId, erasedAt);
      told.push(messages.clientErasedAgain(id));
      continue;
    }
    const client = app.client(id);
    if (!client) continue;
    const undone = unlessDamaged(() => queueUndoneErasures(client, backedUpAt));
    for (const erasure of undone) await finishErasure(client, search, erasure);
    repeated += undone.length;
  }
  return repeated ? [...told, messages.repeated(repeated)] : told;
}
