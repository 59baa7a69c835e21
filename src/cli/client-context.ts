import path from 'node:path';
import { interruptible } from '../core/agent/interrupt.ts';
import { withFallback } from '../core/budget/fallback.ts';
import { meter } from '../core/budget/meter.ts';
import { notifyOfCap } from '../core/budget/notice.ts';
import type { App } from '../core/clients/app.ts';
import type { Client } from '../core/clients/client.ts';
import { readVariables } from '../core/config/environment.ts';
import type { Search } from '../core/search/search.ts';
import type { ClientContext, Toolbox } from '../core/tools/tool.ts';
import type { Log } from '../core/util/log.ts';
import { routeModel } from '../models/router.ts';

const keyHolder = (client: Client) => ({
  get settings() {
    return client.settings;
  },
  get own() {
    return readVariables(path.join(client.folder, '.env'));
  },
});

/** Each client reaches a model with its own key if it has one, and always through the meter. */
export function clientContexts(
  app: App,
  search: Search,
  toolbox: Toolbox,
  log: Log,
  lease?: Parameters<typeof meter>[0]['lease'],
): (client: Client) => ClientContext {
  const { clock, env, features } = app;
  const wrappedTools = features.all.reduce((inner, { on }) => on?.wrapToolbox?.(inner) ?? inner, toolbox);

  const install: Parameters<typeof meter>[0] = {
    store: app.install,
    lease,
    settings: () => app.settings.install,
    onCap: (client, cap, purpose) => notifyOfCap(app, client, cap, purpose),
  };
  return (client) => {
    const { model, pay } = meter(install, client, routeModel(keyHolder(client), env, clock));
    const wrapped = features.all.reduce((inner, { on }) => on?.wrapModel?.(client, inner) ?? inner, model);
    return {
      client,
      search,
      log,
      toolbox: wrappedTools,
      pay,
      model: interruptible(client, withFallback(client, log, wrapped)),
    };
  };
}
