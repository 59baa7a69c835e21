import type { Client } from '../clients/client.ts';
import { getState, setState } from '../store/state.ts';

/** Counts erasures. Work that waited on a model checks it before it writes, or erased text could come back. */
export const erasures = (client: Client): number => Number(getState(client, 'erasures') ?? 0);

export const lastErasureAt = (client: Client): number => Number(getState(client, 'erased-at') ?? 0);

export function noteErasure(client: Client): void {
  setState(client, 'erasures', String(erasures(client) + 1));
  setState(client, 'erased-at', String(client.clock.now()));
}
