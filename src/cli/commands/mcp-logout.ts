import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../base/errors.ts';
import { mcpWording } from '../../base/wording/mcp.ts';
import { isServerName } from '../../clients/config/mcp.ts';
import { loginFileOf } from '../../tools/mcp/server.ts';
import { type Invocation, tell } from '../command.ts';
import { findClient, inspectSettings } from '../settings.ts';

/** It also works for a server that is no longer configured. */
export async function run({ home, language, say, flags, operands: [name = ''] }: Invocation): Promise<undefined> {
  const words = mcpWording[language];
  const id = findClient(inspectSettings(home).settings, flags.client ?? '', say);
  const file = loginFileOf(path.join(home, 'clients', id), name);
  if (!isServerName(name) || !fs.existsSync(file)) throw new UserError(words.notLoggedIn(name, id));
  fs.rmSync(file);
  tell(words.loggedOut(name, id));
}
