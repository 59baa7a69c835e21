// The part of `steward init` that chooses whose models to use.

import { canAsk, type Invocation, printNotice } from '../core/cli/command.ts';
import { ask, askSecret } from '../core/cli/prompt.ts';
import { requireValidSettings } from '../core/cli/settings.ts';
import { installFile, setInSection } from '../core/config/edit.ts';
import { readEnvironment } from '../core/config/environment.ts';
import { models } from '../core/config/models.ts';
import { splitModel } from '../core/model/names.ts';
import { PRESETS } from '../core/model/presets.ts';
import { UserError } from '../core/util/errors.ts';
import { save } from './credentials.ts';
import { providerSetupMessages } from './messages/provider-setup.ts';
import { needsAnthropicKey } from './models.ts';

const ROLES = ['main', 'helper', 'judge'] as const;
const NAMES = ['anthropic', ...Object.keys(PRESETS).filter((name) => PRESETS[name]?.roles)];

async function askProvider({ messages, language }: Invocation): Promise<string> {
  for (;;) {
    const typed = (await ask(providerSetupMessages[language].askProvider(NAMES.join(', ')))).toLowerCase();
    if (!typed || NAMES.includes(typed)) return typed;
    printNotice(messages.notOneOf('provider', typed, NAMES));
  }
}

/** A role that already has one of this provider's models keeps it. */
function setRoles(invocation: Invocation, name: string): void {
  const { language } = invocation;
  const current = requireValidSettings(invocation).install.models;
  for (const role of ROLES) {
    if ((splitModel(current[role]).provider ?? 'anthropic') === name) continue;
    const model = name === 'anthropic' ? models.initial[role] : `${name}/${PRESETS[name]?.roles?.[role]}`;
    setInSection(installFile(invocation), 'models', role, model);
    printNotice(providerSetupMessages[language].roleSet(role, model));
  }
}

/** Puts a preset's models in the three roles and saves its key. It asks only while no model could answer. */
export async function chooseProvider(invocation: Invocation): Promise<void> {
  const { home, flags, messages, language } = invocation;
  const setupMessages = providerSetupMessages[language];
  const env = readEnvironment(home, process.env);
  let name = flags.provider?.trim().toLowerCase();
  if (name !== undefined && !NAMES.includes(name)) throw new UserError(messages.notOneOf('provider', name, NAMES));
  const settings = requireValidSettings(invocation);
  const undecided = !env.ANTHROPIC_API_KEY && !flags['anthropic-key'] && needsAnthropicKey(home, settings);
  if (!name && undecided && canAsk()) name = await askProvider(invocation);
  const variable = name === 'anthropic' ? 'ANTHROPIC_API_KEY' : name && settings.install.providers[name]?.key;
  let key = flags['provider-key']?.trim();
  if (key && !variable) throw new UserError(setupMessages.keyNeedsProvider);
  const workspace = flags['anthropic-workspace']?.trim();
  if (workspace) save(invocation, { ANTHROPIC_WORKSPACE_ID: workspace });
  if (!name || !variable) return;

  setRoles(invocation, name);
  // Anthropic's key is asked for with the other services.
  const site = PRESETS[name]?.console;
  if (!key && site && canAsk()) {
    printNotice(setupMessages.whereToGet(name, site));
    key = await askSecret(messages.askSecret(variable, Boolean(env[variable])));
  }
  if (key) save(invocation, { [variable]: key });
}
