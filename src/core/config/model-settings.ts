// What a client's settings say about models.

import { contextTokens } from '../model/context-size.ts';
import { splitModel } from '../model/names.ts';
import { PRESETS, presetAt } from '../model/presets.ts';
import type { Environment } from './environment.ts';
import type { CommonSettings, Provider } from './settings.ts';

export const roleModels = ({ models }: CommonSettings): string[] => [models.main, models.judge, models.helper];

/** Without duplicates, the main model first and the helper last. */
export const configuredModels = ({ models: { main, choices, fallback, judge, helper } }: CommonSettings): string[] => [
  ...new Set([main, ...choices, ...fallback, judge, helper]),
];

/** The providers that have a URL. */
export const providerNames = ({ providers }: Pick<CommonSettings, 'providers'>): string[] =>
  Object.keys(providers).filter((name) => providers[name]?.url);

/** Undefined for one of Anthropic's models, and for one whose provider is unknown. */
export function providerOf({ providers }: CommonSettings, model: string): (Provider & { url: string }) | undefined {
  const provider = providers[splitModel(model).provider ?? ''];
  return provider?.url ? { ...provider, url: provider.url } : undefined;
}

/** Whether calls to the model need the provider's key variable to be set. */
export function requiresKey(settings: CommonSettings, model: string): boolean {
  const [provider, preset] = [providerOf(settings, model), PRESETS[splitModel(model).provider ?? '']];
  if (!provider?.key) return false;
  return !(preset?.keyOptionalElsewhere && provider.key === preset.key && !presetAt(provider.url));
}

/** A workspace goes with its key, so a client with a key of its own never gets the install's workspace. */
export const anthropicAccount = (own: Environment, install: Environment) => ({
  apiKey: own.ANTHROPIC_API_KEY ?? install.ANTHROPIC_API_KEY,
  workspaceId: own.ANTHROPIC_WORKSPACE_ID ?? (own.ANTHROPIC_API_KEY ? undefined : install.ANTHROPIC_WORKSPACE_ID),
  baseUrl: install.ANTHROPIC_BASE_URL,
});

export function contextOf(settings: CommonSettings, model: string): number {
  const given = settings.memory.context_tokens;
  const configured = typeof given === 'number' ? { [settings.models.main]: given } : given;
  return configured?.[model] ?? contextTokens(model, providerOf(settings, model)?.url);
}
