import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { registerSecrets } from '../base/secrets.ts';
import { withFallback } from '../budget/fallback.ts';
import { meter } from '../budget/meter.ts';
import { tellOfCap } from '../budget/notice.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/directory.ts';
import { providerOf } from '../clients/models.ts';
import { anthropicModel } from '../models/anthropic.ts';
import { type Model, ModelError } from '../models/model.ts';
import { splitModel } from '../models/names.ts';
import { portable } from '../models/portable.ts';
import type { Telemetry } from '../records/telemetry/telemetry.ts';
import type { Search } from '../search/search.ts';
import type { Kit, Toolbox } from '../tools/tool.ts';

function keyOf(client: Client, variable: string): string {
  let apiKey: string | undefined;
  try {
    apiKey = client.variable(variable);
  } catch (error) {
    throw new ModelError('key', messageOf(error));
  }
  if (!apiKey) throw new ModelError('key', `${variable} is not set`);
  // Its variable's name need not look like a secret's.
  registerSecrets({ apiKey });
  return apiKey;
}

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

  const modelsOf =
    (client: Client): Model =>
    async (request) => {
      const { provider: name, id } = splitModel(request.model);
      if (name === undefined) {
        const account = { apiKey: keyOf(client, 'ANTHROPIC_API_KEY'), baseUrl: env.ANTHROPIC_BASE_URL };
        return portable(id, anthropicModel({ ...account, clock }))(request);
      }
      const provider = providerOf(client.settings, request.model);
      if (!provider) throw new ModelError('unknown_model', `There is no provider ${name}.`);
      const { url, key } = provider;
      const { openAiModel } = await import('../models/openai.ts');
      const model = openAiModel({ url, apiKey: key && keyOf(client, key), clock });
      return portable(`${request.model} at ${url}`, model)({ ...request, model: id });
    };

  const install: Parameters<typeof meter>[0] = {
    store: directory.install,
    lease,
    settings: () => directory.settings.install,
    onCap: (client, cap, purpose) => tellOfCap(directory, client, cap, purpose),
  };
  return (client) => {
    const { model, pay } = meter(install, client, modelsOf(client));
    return {
      client,
      search,
      log,
      toolbox,
      pay,
      model: withFallback(client, log, telemetry?.model(client, model) ?? model),
    };
  };
}
