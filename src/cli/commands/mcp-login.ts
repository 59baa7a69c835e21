import path from 'node:path';
import { systemClock } from '../../base/clock.ts';
import { UserError } from '../../base/errors.ts';
import { mcpWording } from '../../base/wording/mcp.ts';
import { readEnvironment, readVariables } from '../../clients/environment.ts';
import type { ClientSettings } from '../../clients/settings.ts';
import { logIn } from '../../tools/mcp/login.ts';
import { resolveServer, ServerProblem } from '../../tools/mcp/server.ts';
import { type Invocation, print, tell } from '../command.ts';
import { inputLines } from '../input.ts';
import { findClient, soundSettings } from '../settings.ts';

export async function run({ home, language, say, flags, operands: [name = ''] }: Invocation): Promise<undefined> {
  const words = mcpWording[language];
  const all = soundSettings(home);
  const id = findClient(all, flags.client ?? '', say);
  const folder = path.join(home, 'clients', id);
  const variables = { ...readEnvironment(home, process.env), ...readVariables(path.join(folder, '.env')) };
  const settings = all.clients.get(id) as ClientSettings;
  const show = (address: string) => {
    tell(words.open);
    print(address);
  };
  try {
    const server = resolveServer({ id, folder, settings, variable: (variable) => variables[variable] }, name);
    await logIn(server, { words, clock: systemClock, show, tell, pasted: inputLines(process.stdin) });
  } catch (error) {
    throw error instanceof ServerProblem ? new UserError(error.say(words)) : error;
  }
  tell(words.loggedIn(name, id));
}
