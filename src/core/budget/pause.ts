// Pauses are stored in the install's database, so they work even when a client's database cannot be written.

import type { Client } from '../clients/client.ts';
import { addAudit } from '../store/audit.ts';
import { INSTALL, type Store } from '../store/database.ts';
import { getState, setState } from '../store/state.ts';
import type { Address } from '../util/ids.ts';

const KEY = 'install:paused';

export interface Pause {
  at: number;
  by: Address;
}

/** The pauses by client id. A pause of everything is under `INSTALL`. */
export const pauses = (install: Store): Map<string, Pause> => new Map(JSON.parse(getState(install, KEY) ?? '[]'));

/** The oldest pause that holds for this client, or for `INSTALL`. */
export const pauseIn = (all: Map<string, Pause>, id: string): Pause | undefined =>
  [...all].find(([paused]) => paused === id || paused === INSTALL)?.[1];

export const pauseOf = (client: Client): Pause | undefined => pauseIn(pauses(client.install), client.id);

/** False if nothing changed. The caller has checked that `by` is allowed to. */
export function setPaused(install: Store, id: string, paused: boolean, by: Address): boolean {
  return install.commit(() => {
    const all = pauses(install);
    if (all.has(id) === paused) return false;
    if (paused) all.set(id, { at: install.clock.now(), by });
    else all.delete(id);
    setState(install, KEY, all.size ? JSON.stringify([...all]) : undefined);
    addAudit(install, { action: paused ? 'work.paused' : 'work.resumed', actor: by, subject: id || '*' });
    return true;
  });
}
