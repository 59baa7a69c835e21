// What a client's settings say about models.
import { contextTokens } from '../models/context.ts';
import { splitModel } from '../models/names.ts';
import type { CommonSettings, Provider } from './settings.ts';

export const roleModels = ({ models }: CommonSettings): string[] => [models.main, models.judge, models.helper];

/** Each once, the main one first and the helper last. */
export const configuredModels = ({ models: { main, choices, fallback, judge, helper } }: CommonSettings): string[] => [
  ...new Set([main, ...choices, ...fallback, judge, helper]),
];

/** Those that have an address. */
export const providerNames = ({ providers }: Pick<CommonSettings, 'providers'>): string[] =>
  Object.keys(providers).filter((name) => providers[name]?.url);

/** Undefined for one of Anthropic's models, and for one whose provider is unknown. */
export function providerOf({ providers }: CommonSettings, model: string): (Provider & { url: string }) | undefined {
  const provider = providers[splitModel(model).provider ?? ''];
  return provider?.url ? { ...provider, url: provider.url } : undefined;
}

export function contextOf({ models, memory: { context_tokens: given } }: CommonSettings, model: string): number {
  const configured = typeof given === 'number' ? { [models.main]: given } : given;
  return configured?.[model] ?? contextTokens(model);
}
