// Which models this install uses, with whose keys, and whether they can be reached.
import path from 'node:path';
import type { Finding } from '../base/errors.ts';
import type { CliWording } from '../base/wording/cli.ts';
import { priceOf } from '../budget/meter.ts';
import { type Environment, readVariables } from '../clients/environment.ts';
import { configuredModels, providerOf, roleModels } from '../clients/models.ts';
import type { CommonSettings, Settings } from '../clients/settings.ts';
import { splitModel } from '../models/names.ts';

interface Use {
  model: string;
  inRole: boolean;
  settings: CommonSettings;
  /** The client's own `.env`. */
  own: Environment;
}

function ownVariables(home: string, id: string): Environment {
  try {
    return readVariables(path.join(home, 'clients', id, '.env'));
  } catch {
    // One client's broken file must not stop the others, and `doctor` reports it with that client's tools.
    return {};
  }
}

function usesIn(home: string, { install, clients }: Settings): Use[] {
  const users = [...clients.values()].map((settings) => ({ settings, own: ownVariables(home, settings.id) }));
  return (users.length ? users : [{ settings: install, own: {} }]).flatMap(({ settings, own }) =>
    configuredModels(settings).map((model) => ({ model, inRole: roleModels(settings).includes(model), settings, own })),
  );
}

const isAnthropic = ({ model }: Use): boolean => splitModel(model).provider === undefined;

/** Whether a role uses one of Anthropic's models for a client that has no key of its own. */
export const needsAnthropicKey = (home: string, settings: Settings): boolean =>
  usesIn(home, settings).some((use) => use.inRole && isAnthropic(use) && !use.own.ANTHROPIC_API_KEY);

/** Checks each account once, however many clients share it. */
async function byAccount<Account>(
  uses: Use[],
  accountOf: (use: Use) => Account,
  check: (account: Account, models: string[], level: 'problem' | 'warning') => Promise<Finding[]>,
): Promise<Finding[]> {
  const accounts = new Map(uses.map(accountOf).map((account) => [JSON.stringify(account), account]));
  const checks = [...accounts].map(([id, account]) => {
    const its = uses.filter((use) => JSON.stringify(accountOf(use)) === id);
    const models = new Set(its.map(({ model }) => splitModel(model).id));
    return check(account, [...models], its.some(({ inRole }) => inRole) ? 'problem' : 'warning');
  });
  const findings = (await Promise.all(checks)).flat();
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

/** The client, if the key is its own. */
const holderOf = ({ settings, own }: Use, variable = ''): string =>
  own[variable] && 'id' in settings ? ` (${settings.id})` : '';

const heldBy = (holder: string, findings: Finding[]): Finding[] =>
  findings.map((finding) => ({ ...finding, subject: finding.subject + holder }));

export const checkAnthropic = (env: Environment, settings: Settings, say: CliWording, home: string) =>
  byAccount(
    usesIn(home, settings).filter(isAnthropic),
    (use) => ({
      apiKey: use.own.ANTHROPIC_API_KEY ?? env.ANTHROPIC_API_KEY,
      holder: holderOf(use, 'ANTHROPIC_API_KEY'),
    }),
    async ({ apiKey, holder }, models, level) => {
      if (!apiKey) return [{ level, subject: 'Anthropic', ...say.noModelKey }];
      const { checkModel } = await import('../models/anthropic-doctor.ts');
      return heldBy(holder, await checkModel({ apiKey, baseUrl: env.ANTHROPIC_BASE_URL }, models));
    },
  );

export async function checkProviders(env: Environment, settings: Settings, say: CliWording, home: string) {
  const uses = usesIn(home, settings);
  const reached = await byAccount(
    uses,
    (use) => {
      const { url, key } = providerOf(use.settings, use.model) ?? {};
      const apiKey = key && (use.own[key] ?? env[key]);
      return { name: splitModel(use.model).provider, url, key, apiKey, holder: holderOf(use, key) };
    },
    async ({ name, url, key, apiKey, holder }, models, level) => {
      if (!name || !url) return [];
      if (key && !apiKey) return [{ level, subject: `Provider ${name}`, ...say.noProviderKey(key) }];
      const { checkProvider } = await import('../models/openai-doctor.ts');
      return heldBy(holder, await checkProvider(name, { url, key, apiKey }, models));
    },
  );
  const unpriced = new Set(uses.filter((use) => !priceOf(use.settings, use.model)).map(({ model }) => model));
  return [
    ...reached,
    ...[...unpriced].map((model): Finding => ({ level: 'warning', subject: `prices.${model}`, ...say.unpriced })),
  ];
}
