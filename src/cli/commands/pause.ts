import { plain } from '../../channels/terminal/markdown.ts';
import { readEnvironment } from '../../clients/environment.ts';
import { prepareHome } from '../../clients/home.ts';
import { forTerminal } from '../chat-command.ts';
import { type Invocation, print } from '../command.ts';
import { callOwner } from '../owner.ts';
import { findClient, inspectSettings } from '../settings.ts';

export async function run({ home, say, flags }: Invocation, paused = true): Promise<undefined> {
  prepareHome(home);
  const client = flags.client && findClient(inspectSettings(home).settings, flags.client, say);
  const reply = await callOwner(home, readEnvironment(home, process.env), 'pause', { client, paused });
  print(forTerminal(reply, client, plain));
}
