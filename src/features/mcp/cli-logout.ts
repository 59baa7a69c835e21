import fs from 'node:fs';
import path from 'node:path';
import { type Invocation, tell } from '../../core/cli/command.ts';
import { findClient, inspectSettings } from '../../core/cli/settings.ts';
import { isServerName } from '../../core/config/mcp.ts';
import { UserError } from '../../core/util/errors.ts';
import { mcpMessages } from './messages.ts';
import { loginFileOf } from './server.ts';

/** Also works for a server that is no longer configured. */
export async function run(invocation: Invocation): Promise<undefined> {
  const {
    home,
    language,
    say,
    flags,
    operands: [name = ''],
  } = invocation;
  const messages = mcpMessages[language];
  const id = findClient(inspectSettings(invocation).settings, flags.client ?? '', say);
  const file = loginFileOf(path.join(home, 'clients', id), name);
  if (!isServerName(name) || !fs.existsSync(file)) throw new UserError(messages.notLoggedIn(name, id));
  fs.rmSync(file);
  tell(messages.loggedOut(name, id));
}
