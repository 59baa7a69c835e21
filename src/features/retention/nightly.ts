import path from 'node:path';
import type { AdminApp } from '../../core/clients/app.ts';
import { dataParts } from '../../core/data/feature-data.ts';
import { getState, setState } from '../../core/store/state.ts';
import { setTimer } from '../../core/store/timers.ts';
import { HOUR, localDate } from '../../core/util/clock.ts';
import type { Log } from '../../core/util/log.ts';

/** The hour at which a night begins, in the client's time zone. */
const NIGHT = 3 * HOUR;

/** Sets each client's timer once a night. A first limit waits for the next night, which leaves time to notice a typo. */
export function scheduleRetention(app: AdminApp, log: Log): void {
  const { home, install, settings, clock } = app;
  const parts = dataParts(app.features, 'retain');
  for (const { id, retention, timezone } of settings.clients.values()) {
    const key = `retained:${id}`;
    const folder = path.join(home, 'clients', id);
    const expires = Object.keys(retention).length || parts.some(({ always }) => always?.hasData(folder));
    const night = expires ? localDate(clock.now() - NIGHT, timezone) : undefined;
    const last = getState(install, key);
    if (last === night) continue;
    try {
      const client = last && night ? app.client(id) : undefined;
      client?.commit(() => setTimer(client, 'retain', '', clock.now()));
    } catch (err) {
      log.error({ err, client: id }, 'retention cannot run tonight');
    }
    setState(install, key, night);
  }
}
