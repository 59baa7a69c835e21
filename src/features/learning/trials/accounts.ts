// A candidate may hold its client's words until it is promoted, so a replay must not show it to anyone new.
import path from 'node:path';
import type { Client } from '../../../core/clients/client.ts';
import { readVariables } from '../../../core/config/environment.ts';
import { providerOf, roleModels } from '../../../core/config/model-settings.ts';
import type { CommonSettings } from '../../../core/config/settings.ts';

const ANTHROPIC = { url: 'anthropic', key: 'ANTHROPIC_API_KEY' };

const serviceOf = (settings: CommonSettings, model: string) => providerOf(settings, model) ?? ANTHROPIC;

/** A .env that cannot be read may hold one, and must not end another client's trial. */
function hasOwnKey({ folder }: Client, name: string): boolean {
  try {
    return name in readVariables(path.join(folder, '.env'));
  } catch {
    return true;
  }
}

/** Whether a client's replays go only to providers that `source` uses, and under none of the client's own keys. */
export function usesSameProviders(client: Client, source: CommonSettings): boolean {
  const { settings } = client;
  const known = roleModels(source).map((model) => serviceOf(source, model).url);
  return [settings.models.main, settings.models.judge].every((model) => {
    const { url, key } = serviceOf(settings, model);
    return known.includes(url) && !(key && hasOwnKey(client, key));
  });
}
