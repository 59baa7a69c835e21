// Records that an erasure happened, and when, for code that could otherwise bring erased text back.
import type { Client } from '../clients/client.ts';
import { getState, setState } from '../store/state.ts';

/** Counts erasures. Code that awaits a model compares it before writing, so that erased text cannot come back. */
export const erasureCount = (client: Client): number => Number(getState(client, 'erasures') ?? 0);

export const lastErasureAt = (client: Client): number => Number(getState(client, 'erased-at') ?? 0);

/**
 * Messages before this time may have been erased with no record of which: the client keeps no history, or a release
 * that kept no ids erased them, in which case the migration noted the time.
 */
export const idsUnknownBefore = (client: Client): number =>
  Math.max(
    Number(getState(client, 'erased-without-ids-at') ?? 0),
    client.settings.keep_history ? 0 : lastErasureAt(client),
  );

export function recordErasure(client: Client): void {
  setState(client, 'erasures', String(erasureCount(client) + 1));
  setState(client, 'erased-at', String(client.clock.now()));
}
