import fs from 'node:fs';
import path from 'node:path';
import { pauseIn, pauses } from '../../core/budget/pause.ts';
import type { ChatTarget } from '../../core/chat/events.ts';
import type { AdminApp } from '../../core/clients/app.ts';
import type { Library } from '../../core/clients/client.ts';
import { operatorPlaces, teamPlaces } from '../../core/clients/roles.ts';
import { DAY } from '../../core/util/clock.ts';
import type { Log } from '../../core/util/log.ts';
import { ageSkills, offerBundled } from './maintenance.ts';
import { reconcile } from './reconcile.ts';
import { adoptStrays, closeStaleCards } from './sweep.ts';

/** Keeps every library's ledger up with its folders and the calendar. It calls no model. */
export function libraryTender(app: AdminApp, log: Log): () => void {
  let agedOn: number | undefined;
  return () => {
    if (pauses(app.install).has(app.install.id)) return;
    const day = Math.floor(app.clock.now() / DAY);
    const tend = (library: Library, places: ChatTarget[]) => {
      try {
        if (pauseIn(pauses(app.install), library.store.id)) return;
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
    if (fs.existsSync(app.library.folder) && !app.library.copy) tend(app.library, operatorPlaces(app.settings.install));
    // A client's own library is also looked at whenever it is used, so once a day is enough to open its database.
    for (const id of day === agedOn ? [] : app.settings.clients.keys()) {
      const client = fs.existsSync(path.join(app.home, 'clients', id, 'skills')) ? app.client(id) : undefined;
      if (!client) continue;
      tend(client.library, teamPlaces(client));
      app.release(id);
    }
    agedOn = day;
  };
}
