import { type Invocation, print } from '../../core/cli/command.ts';
import { flaggedClient } from '../../core/cli/settings.ts';
import { prepareHome } from '../../core/clients/home.ts';
import { readEnvironment } from '../../core/config/environment.ts';
import { plain } from '../../platforms/terminal/markdown.ts';
import { forTerminal } from '../chat-command.ts';
import { callOwner } from '../owner.ts';

export async function run(invocation: Invocation, paused = true): Promise<undefined> {
  const { home } = invocation;
  prepareHome(home);
  const client = flaggedClient(invocation);
  const reply = await callOwner(home, readEnvironment(home, process.env), 'pause', { client, paused });
  print(forTerminal(reply, client, plain));
}
