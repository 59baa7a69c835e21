import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { meter } from '../budget/meter.ts';
import { tellCapReached } from '../budget/notice.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/directory.ts';
import { anthropicModel } from '../models/anthropic.ts';
import { type Model, ModelError } from '../models/model.ts';
import type { Search } from '../search/search.ts';
import type { Kit, Toolbox } from '../tools/tool.ts';

/** Each client reaches the model with its own key if it has one, and always through the meter. */
export function kits(directory: Directory, search: Search, toolbox: Toolbox, log: Log): (client: Client) => Kit {
  const { clock, env } = directory;
  const byKey = new Map<string, Model>();

  function modelOf(client: Client): Model {
    let apiKey: string | undefined;
    try {
      apiKey = client.variable('ANTHROPIC_API_KEY');
    } catch (error) {
      throw new ModelError('key', messageOf(error));
    }
    if (!apiKey) throw new ModelError('key', 'ANTHROPIC_API_KEY is not set');
    const model = byKey.get(apiKey) ?? anthropicModel({ apiKey, baseUrl: env.ANTHROPIC_BASE_URL, clock });
    byKey.set(apiKey, model);
    return model;
  }

  const install: Parameters<typeof meter>[0] = {
    store: directory.install,
    settings: () => directory.settings.install,
    onCapReached: (client, cap, purpose) => tellCapReached(directory, client, cap, purpose),
  };
  return (client) => ({
    client,
    search,
    log,
    toolbox,
    ...meter(install, client, async (request) => modelOf(client)(request)),
  });
}
