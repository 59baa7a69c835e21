// After a restore, an import or a database that was put back by hand, repeats the erasures that it undid.

import type { ClientRegistry } from '../../core/clients/registry.ts';
import type { Search } from '../../core/search/search.ts';
import { unlessDamaged } from '../../core/store/faults.ts';
import type { Log } from '../../core/util/log.ts';
import { finishErasure, queueUndoneErasures } from '../forget/jobs.ts';
import { clientErasedAt, logClientErased } from '../forget/log.ts';
import { forgetMessages } from '../forget/messages.ts';
import { erasableClients, eraseClient } from '../retention/erase-client.ts';

/** For one client, or with `backedUpAt` for a whole restored home. Returns what to tell the operator. */
export async function repeatErasures(
  registry: ClientRegistry,
  search: Search,
  { client: only, backedUpAt = Number.POSITIVE_INFINITY }: { client?: string; backedUpAt?: number },
): Promise<string[]> {
  const words = forgetMessages[registry.settings.install.language];
  const told: string[] = [];
  let repeated = 0;
  for (const id of only ? [only] : erasableClients(registry.home)) {
    const stableId = registry.stableIds.of(id);
    const erasedAt = clientErasedAt(registry.home, stableId);
    if (erasedAt > backedUpAt && registry.placement.owns(id)) {
      await eraseClient(registry, id, false, true);
      // A later client of that id, in a later backup, must not count as erased.
      logClientErased(registry.home, stableId, erasedAt);
      told.push(words.clientErasedAgain(id));
      continue;
    }
    const client = registry.client(id);
    if (!client) continue;
    const undone = unlessDamaged(() => queueUndoneErasures(client, backedUpAt));
    for (const erasure of undone) await finishErasure(client, search, erasure);
    repeated += undone.length;
  }
  return repeated ? [...told, words.repeated(repeated)] : told;
}

/** At a start. The worker then carries them out. */
export function queueAllUndoneErasures(registry: ClientRegistry, log: Log): void {
  for (const id of registry.settings.clients.keys()) {
    try {
      queueUndoneErasures(registry.client(id));
    } catch (error) {
      log.error({ err: error, client: id }, 'could not check whether erased words have come back');
    }
    registry.release(id);
  }
}
