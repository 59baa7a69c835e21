// Sends a request to the provider that its model's name asks for, with the right key.

import type { Clock } from '../base/clock.ts';
import { messageOf } from '../base/errors.ts';
import { registerSecrets } from '../base/secrets.ts';
import type { Environment } from '../clients/environment.ts';
import { anthropicAccount, providerOf, requiresKey } from '../clients/models.ts';
import type { CommonSettings } from '../clients/settings.ts';
import { providerKey, withheldText } from '../clients/variables.ts';
import { anthropicModel } from '../models/anthropic.ts';
import { type Model, ModelError } from '../models/model.ts';
import { splitModel } from '../models/names.ts';
import { portable } from '../models/portable.ts';

/** A client, or the install. Both are read at each request. */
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
      return portable(id, anthropicModel({ ...account, apiKey, clock }))(request);
    }
    const provider = providerOf(holder.settings, request.model);
    if (!provider) throw new ModelError('unknown_model', `There is no provider ${name}.`);
    const { url, key } = provider;
    const apiKey = providerKey(holder.settings, name, ownVariables(holder), env);
    if (!apiKey && requiresKey(holder.settings, request.model))
      throw key && env[key] ? new ModelError('key', withheldText(holder.settings, key)) : unset(key);
    // Its variable's name need not look like a secret's.
    registerSecrets({ apiKey });
    const { openAiModel } = await import('../models/openai.ts');
    return portable(`${request.model} at ${url}`, openAiModel({ url, apiKey, clock }))({ ...request, model: id });
  };
