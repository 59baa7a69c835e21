import { isMap, isScalar } from 'yaml';
import { isModelName, splitModel } from '../model/names.ts';
import { PRESETS } from '../model/presets.ts';
import type { Node, SettingsDocument } from './document.ts';
import {
  field,
  flag,
  itemsOf,
  keyed,
  listOf,
  optional,
  quote,
  type Reader,
  scalar,
  section,
  suggest,
} from './fields.ts';
import { providerNames } from './model-settings.ts';
import type { CommonSettings, Provider, SettingsProblem } from './settings.ts';
import { pairOf } from './splice.ts';

const PRESET_PROVIDERS: Record<string, Provider> = Object.fromEntries(
  Object.entries(PRESETS).map(([name, { url, key, free }]) => [
    name,
    { url, ...(key && { key }), ...(free && { free }) },
  ]),
);

const model = scalar("a model's id, such as claude-sonnet-5-6 or deepseek/deepseek-flash", (text) =>
  isModelName(text) && !/[,、]/.test(text) ? text : undefined,
);

export const models = section<CommonSettings['models']>({
  main: field(model, 'claude-sonnet-5-6'),
  helper: field(model, 'claude-haiku-5-5'),
  judge: field(model, 'claude-opus-5-6'),
  fallback: field<string[]>(listOf(model), []),
  choices: field<string[]>(listOf(model), []),
});

/** A refused value is never quoted, since it may be the key itself. */
const secretScalar =
  (expected: string, convert: (text: string) => string | undefined): Reader<string> =>
  (node, { document, key }) =>
    (isScalar(node) ? convert(String(node.value).normalize('NFKC').trim()) : undefined) ??
    document.report(node, `${key} must be ${expected}.`);

const url = secretScalar('an address such as https://api.example.com/v1, with no password or query', (text) =>
  /^https?:\/\/[^\s@?#]+$/i.test(text) && URL.canParse(text)
    ? text.replace(/(\/chat\/completions|\/responses)?\/*$/, '')
    : undefined,
);
const variable = secretScalar('the name of a variable in .env, such as GROQ_API_KEY, and not the key itself', (text) =>
  /^[A-Z_][A-Z\d_]*$/.test(text) ? text : undefined,
);

const provider = section<Provider>({
  url: optional(url),
  key: optional(variable),
  free: optional(flag),
});

export const providers = field<Record<string, Provider>>(
  keyed((name) =>
    /^[a-z][\w.-]*$/i.test(name)
      ? provider.read
      : `${quote(name)} cannot name a provider. Use letters, digits and "-".`,
  ),
  PRESET_PROVIDERS,
);

/** Maps each model that the file names to its line. */
export function namedModels(root: Node | undefined, document: SettingsDocument): Map<string, number> {
  const roles = document.resolve(pairOf(root, 'models')?.value);
  const values = isMap(roles) ? roles.items.flatMap(({ value }) => document.resolve(value) ?? []) : [];
  const nodes = values.flatMap((node) => itemsOf(node, document));
  return new Map(nodes.map((node) => [String(node).normalize('NFKC').trim(), document.lineOf(node)]));
}

export function unknownProviders(
  file: string,
  named: ReadonlyMap<string, number>,
  settings: CommonSettings,
): SettingsProblem[] {
  const known = providerNames(settings);
  return [...named].flatMap(([name, line]) => {
    const { provider } = splitModel(name);
    if (provider === undefined || known.includes(provider)) return [];
    const hint = provider === 'anthropic' ? "Write Anthropic's models with no provider." : suggest(provider, known);
    return { file, line, message: `Unknown provider ${quote(provider)}. ${hint} Or set providers.${provider}.url.` };
  });
}
