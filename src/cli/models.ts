// Which models this install uses, with whose keys, and whether they can be reached.

import path from 'node:path';
import { priceOf } from '../core/budget/pricing.ts';
import { type Environment, readVariables } from '../core/config/environment.ts';
import {
  anthropicAccount,
  configuredModels,
  contextOf,
  providerOf,
  requiresKey,
  roleModels,
} from '../core/config/model-settings.ts';
import type { CommonSettings, Settings } from '../core/config/settings.ts';
import { providerKey, withheldText } from '../core/config/variables.ts';
import type { CliMessages } from '../core/messages/cli.ts';
import { splitModel } from '../core/model/names.ts';
import type { Finding } from '../core/util/errors.ts';
import { tryFileOperation } from '../core/util/files.ts';

export interface ModelUse {
  model: string;
  inRole: boolean;
  settings: CommonSettings;
  /** The client's own `.env`. */
  own: Environment;
}

/** One client's broken file must not stop the others. `doctor` reports it with that client's tools. */
const ownVariables = (home: string, id: string): Environment =>
  tryFileOperation(() => readVariables(path.join(home, 'clients', id, '.env'))) ?? {};

export function modelUses(home: string, { install, clients }: Settings): ModelUse[] {
  const users = [...clients.values()].map((settings) => ({ settings, own: ownVariables(home, settings.id) }));
  return (users.length ? users : [{ settings: install, own: {} }]).flatMap(({ settings, own }) =>
    configuredModels(settings).map((model) => ({ model, inRole: roleModels(settings).includes(model), settings, own })),
  );
}

const isAnthropic = ({ model }: ModelUse): boolean => splitModel(model).provider === undefined;

/** Whether a role uses one of Anthropic's models for a client that has no key of its own. */
export const needsAnthropicKey = (home: string, settings: Settings): boolean =>
  modelUses(home, settings).some((use) => use.inRole && isAnthropic(use) && !use.own.ANTHROPIC_API_KEY);

/** Checks each account once, however many clients share it. */
async function byAccount<Account>(
  uses: ModelUse[],
  accountOf: (use: ModelUse) => Account,
  check: (account: Account, models: string[], level: 'problem' | 'warning', uses: ModelUse[]) => Promise<Finding[]>,
): Promise<Finding[]> {
  const accounts = new Map(uses.map(accountOf).map((account) => [JSON.stringify(account), account]));
  const checks = [...accounts].map(([id, account]) => {
    const accountUses = uses.filter((use) => JSON.stringify(accountOf(use)) === id);
    const models = new Set(accountUses.map(({ model }) => splitModel(model).id));
    return check(account, [...models], accountUses.some(({ inRole }) => inRole) ? 'problem' : 'warning', accountUses);
  });
  const findings = (await Promise.all(checks)).flat();
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

/** A suffix that names the client, if the key is the client's own. */
const holderOf = ({ settings, own }: ModelUse, variable = ''): string =>
  own[variable] && 'id' in settings ? ` (${settings.id})` : '';

const withHolder = (holder: string, findings: Finding[]): Finding[] =>
  findings.map((finding) => ({ ...finding, subject: finding.subject + holder }));

export const checkAnthropic = (env: Environment, settings: Settings, messages: CliMessages, home: string) =>
  byAccount(
    modelUses(home, settings).filter(isAnthropic),
    (use) => ({ ...anthropicAccount(use.own, env), holder: holderOf(use, 'ANTHROPIC_API_KEY') }),
    async ({ holder, ...account }, models, level) => {
      if (!account.apiKey) return [{ level, subject: 'Anthropic', ...messages.noModelKey }];
      const { checkModel } = await import('../models/anthropic/doctor.ts');
      return withHolder(holder, await checkModel(account, models));
    },
  );

export async function checkProviders(env: Environment, settings: Settings, messages: CliMessages, home: string) {
  const uses = modelUses(home, settings);
  const reached = await byAccount(
    uses,
    (use) => {
      const { url, key } = providerOf(use.settings, use.model) ?? {};
      const apiKey = providerKey(use.settings, splitModel(use.model).provider ?? '', use.own, env);
      const needsKey = requiresKey(use.settings, use.model);
      return { name: splitModel(use.model).provider, url, key, apiKey, needsKey, holder: holderOf(use, key) };
    },
    async ({ name, url, key, apiKey, needsKey, holder }, models, level, accountUses) => {
      if (!name || !url) return [];
      if (key && needsKey && !apiKey && env[key])
        return accountUses.map(({ settings }) => ({
          level,
          subject: `Provider ${name}`,
          detail: withheldText(settings, key),
        }));
      if (key && needsKey && !apiKey) return [{ level, subject: `Provider ${name}`, ...messages.noProviderKey(key) }];
      const { checkProvider } = await import('../models/openai/doctor.ts');
      const findings = await checkProvider(name, { url, key, apiKey }, models);
      const { checkOllamaContext, isOllama } = await import('../models/openai/ollama-doctor.ts');
      if (isOllama(name, url) && findings.some(({ level }) => level === 'ok')) {
        for (const id of models) {
          const assumed = Math.max(...accountUses.map(({ settings }) => contextOf(settings, `${name}/${id}`)));
          findings.push(await checkOllamaContext(name, { url, apiKey }, id, assumed));
        }
      }
      return withHolder(holder, findings);
    },
  );
  const unpriced = new Set(uses.filter((use) => !priceOf(use.settings, use.model)).map(({ model }) => model));
  return [
    ...reached,
    ...[...unpriced].map((model): Finding => ({ level: 'warning', subject: `prices.${model}`, ...messages.unpriced })),
  ];
}
