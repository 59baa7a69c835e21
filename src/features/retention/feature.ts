import path from 'node:path';
import type { AdminApp } from '../../core/clients/app.ts';
import { dataParts } from '../../core/data/feature-data.ts';
import type { Feature } from '../../core/feature.ts';
import { getState, setState } from '../../core/store/state.ts';
import { setTimer } from '../../core/store/timers.ts';
import { HOUR, localDate, SECOND } from '../../core/util/clock.ts';
import type { Log } from '../../core/util/log.ts';
import { eraseClientRequest } from './requests.ts';

/** The hour at which a night begins, in the client's time zone. */
const NIGHT = 3 * HOUR;

/** Sets each client's timer once a night. A new limit first applies the next night, so a typo can be noticed. */
function scheduleRetention(app: AdminApp, log: Log): void {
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

export const retentionFeature: Feature = {
  name: 'retention',
  cli: [
    {
      name: 'client erase',
      usage: 'ID [--yes] [--force]',
      help: {
        en: [
          'Erase a client for good, and say what remains elsewhere',
          'It asks you to type the id. Without a terminal, give --yes. --force goes on if its memory provider is down.',
        ],
        zh: [
          '永久抹除一个客户，并说明别处还留有什么',
          '需要输入客户编号确认。没有终端时请加 --yes。记忆服务不可用时，加 --force 可继续。',
        ],
      },
      load: () => import('./cli-erase.ts'),
    },
  ],
  requests: [eraseClientRequest],
  data: 'none',
  periodic: [
    {
      everyMs: 30 * SECOND,
      firstAfterMs: 10 * SECOND,
      run: ({ app, log, shutdown }) => shutdown.aborted || scheduleRetention(app, log),
    },
  ],
  jobs: [
    {
      kind: 'retain',
      dependsOnAge: true,
      lowPriority: true,
      run: async ({ client, search }, _, signal) => (await import('./retain.ts')).retain(client, search, signal),
    },
  ],
};
