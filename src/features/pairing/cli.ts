import { canAsk, type Invocation, print, printNotice } from '../../core/cli/command.ts';
import { choose } from '../../core/cli/prompt.ts';
import { findClient, requireValidSettings } from '../../core/cli/settings.ts';
import { prepareHome } from '../../core/clients/home.ts';
import type { Settings } from '../../core/config/settings.ts';
import { localTime } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { oneLine } from '../../core/util/text.ts';
import { pairCliMessages } from './messages.ts';
import { pairingsRequest, pairRequest } from './pairing.ts';

const ROLES = ['operator', 'member', 'approver', 'guest'] as const;
type Role = (typeof ROLES)[number];

async function pickRole({ flags, language, messages: cli }: Invocation, settings: Settings): Promise<Role> {
  const messages = pairCliMessages[language];
  if (flags.role !== undefined) {
    const role = ROLES.find((known) => known === flags.role?.toLowerCase());
    if (!role) throw new UserError(cli.notOneOf('--role', flags.role, ROLES));
    return role;
  }
  if (flags.client !== undefined) return 'member';
  if (canAsk()) return choose(messages.askRole, ROLES, (role) => messages.roles[role]);
  if (settings.install.operators.length > 0) throw new UserError(messages.roleNeeded);
  return 'operator';
}

async function pickClient({ flags, language, messages: cli }: Invocation, settings: Settings, role: Role) {
  const messages = pairCliMessages[language];
  if (role === 'operator') {
    if (flags.client !== undefined) throw new UserError(messages.operatorHasNoClient);
    return undefined;
  }
  if (flags.client !== undefined) return findClient(settings, flags.client, cli);
  const ids = [...settings.clients.keys()];
  if (!canAsk() || ids.length === 0) throw new UserError(messages.clientNeeded(role, ids));
  return choose(messages.askClient, ids, (id) => settings.clients.get(id)?.name ?? '');
}

export async function run(invocation: Invocation): Promise<undefined> {
  const { home, messages: cli, operands, flags } = invocation;
  const messages = pairCliMessages[invocation.language];
  const [code] = operands;
  if (!code && Object.keys(flags).length > 0) throw new UserError(cli.missingArgument('CODE', 'steward pair'));
  prepareHome(home);
  // A broken file could hide the operators, and make a stranger look like the first one.
  const settings = requireValidSettings(invocation);

  if (!code) {
    const waiting = await invocation.call(pairingsRequest, {});
    for (const one of waiting) {
      print([one.code, one.person, localTime(one.at, settings.install.timezone), oneLine(one.name)].join('\t'));
    }
    printNotice(waiting.length > 0 ? messages.howToPair : messages.nobodyWaits);
    return;
  }
  const role = await pickRole(invocation, settings);
  const client = await pickClient(invocation, settings, role);
  const { person, name } = await invocation.call(pairRequest, { code, role, client });
  printNotice(messages.paired(`${oneLine(name)} (${person})`, role, client));
}
