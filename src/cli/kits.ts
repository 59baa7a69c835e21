import path from 'node:path';
import type { Log } from '../base/log.ts';
import { withFallback } from '../budget/fallback.ts';
import { meter } from '../budget/meter.ts';
import { tellOfCap } from '../budget/notice.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/directory.ts';
import { readVariables } from '../clients/environment.ts';
import { interruptible } from '../forgetting/model-calls.ts';
import type { Telemetry } from '../records/telemetry/telemetry.ts';
import type { Search } from '../search/search.ts';
import type { Kit, Toolbox } from '../tools/tool.ts';
import { routeModel } from './route-model.ts';

const keyHolder = (client: Client) => ({
  get settings() {
    return client.settings;
  },
  get own() {
    return readVariables(path.join(client.folder, '.env'));
  },
});

/** Each client reaches a model with its own key if it has one, and always through the meter. */
export function kits(
  directory: Directory,
  search: Search,
  toolbox: Toolbox,
  log: Log,
  telemetry?: Telemetry,
  lease?: Parameters<typeof meter>[0]['lease'],
): (client: Client) => Kit {
  const { clock, env } = directory;

  const install: Parameters<typeof meter>[0] = {
    store: directory.install,
    lease,
    settings: () => directory.settings.install,
    onCap: (client, cap, purpose) => tellOfCap(directory, client, cap, purpose),
  };
  return (client) => {
    const { model, pay } = meter(install, client, routeModel(keyHolder(client), env, clock));
    return {
      client,
      search,
      log,
      toolbox,
      pay,
      model: interruptible(client, withFallback(client, log, telemetry?.model(client, model) ?? model)),
    };
  };
}
