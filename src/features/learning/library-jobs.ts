import fs from 'node:fs';
import path from 'node:path';
import { pauseIn, pauses } from '../../core/budget/pause.ts';
import type { Place } from '../../core/chat/events.ts';
import type { Library } from '../../core/clients/client.ts';
import type { Directory } from '../../core/clients/registry.ts';
import { operatorPlaces, teamPlaces } from '../../core/clients/roles.ts';
import { DAY } from '../../core/util/clock.ts';
import type { Log } from '../../core/util/log.ts';
import { ageSkills, offerBundled } from '../skills/maintenance.ts';
import { reconcile } from '../skills/reconcile.ts';
import { adoptStrays, closeStaleCards } from '../skills/sweep.ts';

/** Keeps every library's ledger up with its folders and the calendar. It calls no model. */
export function libraryChores(directory: Directory, log: Log): () => void {
  let agedOn: number | undefined;
  return () => {
    if (pauses(directory.install).has(directory.install.id)) return;
    const day = Math.floor(directory.clock.now() / DAY);
    const tend = (library: Library, places: Place[]) => {
      try {
        if (pauseIn(pauses(directory.install), library.store.id)) return;
        if (agedOn === undefined && !library.parent) offerBundled(library, places);
        if (day === agedOn) reconcile(library);
        else ageSkills(library, places);
        adoptStrays(library, places);
        closeStaleCards(library);
      } catch (error) {
        log.error({ err: error, client: library.store.id }, 'a skill library could not be tended');
      }
    };
    // A home with no skills/ gets the bundled ones at its next start, so the folder must not be made here.
    if (fs.existsSync(directory.library.folder) && !directory.library.copy)
      tend(directory.library, operatorPlaces(directory.settings.install));
    // A client's own library is also looked at whenever it is used, so once a day is enough to open its database.
    for (const id of day === agedOn ? [] : directory.settings.clients.keys()) {
      const client = fs.existsSync(path.join(directory.home, 'clients', id, 'skills'))
        ? directory.client(id)
        : undefined;
      if (!client) continue;
      tend(client.library, teamPlaces(client));
      directory.release(id);
    }
    agedOn = day;
  };
}
