import { type Invocation, print } from '../../core/cli/command.ts';
import { pauseRequest } from '../../core/cli/core-requests.ts';
import { flaggedClient } from '../../core/cli/settings.ts';
import { prepareHome } from '../../core/clients/home.ts';

/** `steward pause` and `steward resume` */
export async function run(invocation: Invocation, paused = true): Promise<undefined> {
  prepareHome(invocation.home);
  const client = flaggedClient(invocation);
  const reply = await invocation.call(pauseRequest, { client, paused });
  print(invocation.render(reply, { client }));
}
