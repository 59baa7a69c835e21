import fs from 'node:fs';
import path from 'node:path';
import { type Invocation, print, printNotice } from '../../core/cli/command.ts';
import { inputLines } from '../../core/cli/input.ts';
import { findClient, inspectSettings, requireValidSettings } from '../../core/cli/settings.ts';
import { readEnvironment, readVariables } from '../../core/config/environment.ts';
import { isServerName } from '../../core/config/mcp.ts';
import type { ClientSettings } from '../../core/config/settings.ts';
import { systemClock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { mcpMessages } from './messages.ts';
import { loginFileOf, resolveServer, ServerProblem } from './server.ts';

export async function runLogin(invocation: Invocation): Promise<undefined> {
  const { home, language, messages: cli, flags } = invocation;
  const [name = ''] = invocation.operands;
  const messages = mcpMessages[language];
  const all = requireValidSettings(invocation);
  const id = findClient(all, flags.client ?? '', cli);
  const folder = path.join(home, 'clients', id);
  const variables = { ...readEnvironment(home, process.env), ...readVariables(path.join(folder, '.env')) };
  const settings = all.clients.get(id) as ClientSettings;
  const show = (address: string) => {
    printNotice(messages.open);
    print(address);
  };
  // Only a login needs the MCP SDK.
  const { logIn } = await import('./login.ts');
  try {
    const server = resolveServer({ id, folder, settings, variable: (variable) => variables[variable] }, name);
    await logIn(server, { messages, clock: systemClock, show, tell: printNotice, pasted: inputLines(process.stdin) });
  } catch (error) {
    throw error instanceof ServerProblem ? new UserError(error.localize(messages)) : error;
  }
  printNotice(messages.loggedIn(name, id));
}

/** Also works for a server that is no longer configured. */
export async function runLogout(invocation: Invocation): Promise<undefined> {
  const { home, language, messages: cli, flags } = invocation;
  const [name = ''] = invocation.operands;
  const messages = mcpMessages[language];
  const id = findClient(inspectSettings(invocation).settings, flags.client ?? '', cli);
  const file = loginFileOf(path.join(home, 'clients', id), name);
  if (!isServerName(name) || !fs.existsSync(file)) throw new UserError(messages.notLoggedIn(name, id));
  fs.rmSync(file);
  printNotice(messages.loggedOut(name, id));
}
