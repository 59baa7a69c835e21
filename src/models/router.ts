// Sends a request to the provider that its model's name asks for, with the right key.

import type { Environment } from '../core/config/environment.ts';
import { anthropicAccount, providerOf, requiresKey } from '../core/config/model-settings.ts';
import type { CommonSettings } from '../core/config/settings.ts';
import { providerKey, withheldText } from '../core/config/variables.ts';
import { type Model, ModelError } from '../core/model/model.ts';
import { splitModel } from '../core/model/names.ts';
import { withPortableHistory } from '../core/model/portable-history.ts';
import type { Clock } from '../core/util/clock.ts';
import { messageOf } from '../core/util/errors.ts';
import { registerSecrets } from '../core/util/secrets.ts';
import { anthropicModel } from './anthropic/index.ts';

/** A client or the install. Its properties are read again for each request. */
interface KeyHolder {
  readonly settings: CommonSettings;
  /** The client's own `.env`, which outranks the install's. */
  readonly own: Environment;
}

function ownVariables(holder: KeyHolder): Environment {
  try {
    return holder.own;
  } catch (error) {
    throw new ModelError('key', messageOf(error));
  }
}

const unset = (variable: string | undefined) => new ModelError('key', `${variable} is not set`);

export const routeModel =
  (holder: KeyHolder, env: Environment, clock: Clock): Model =>
  async (request) => {
    const { provider: name, id } = splitModel(request.model);
    if (name === undefined) {
      const { apiKey, ...account } = anthropicAccount(ownVariables(holder), env);
      if (!apiKey) throw unset('ANTHROPIC_API_KEY');
      return withPortableHistory(id, anthropicModel({ ...account, apiKey, clock }))(request);
    }
    const provider = providerOf(holder.settings, request.model);
    if (!provider) throw new ModelError('unknown_model', `There is no provider ${name}.`);
    const { url, key } = provider;
    const apiKey = providerKey(holder.settings, name, ownVariables(holder), env);
    if (!apiKey && requiresKey(holder.settings, request.model))
      throw key && env[key] ? new ModelError('key', withheldText(holder.settings, key)) : unset(key);
    // The key's variable may have a name that does not look like a secret's.
    registerSecrets({ apiKey });
    const { openAiModel } = await import('./openai/index.ts');
    return withPortableHistory(
      `${request.model} at ${url}`,
      openAiModel({ url, apiKey, clock }),
    )({ ...request, model: id });
  };
