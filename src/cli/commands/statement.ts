import fs from 'node:fs';
import type { Invocation } from '../../core/cli/command.ts';
import { statementRequest } from '../../core/cli/core-requests.ts';
import { flaggedClient } from '../../core/cli/settings.ts';
import { prepareHome } from '../../core/clients/home.ts';

export async function run(invocation: Invocation): Promise<undefined> {
  const { home, flags, operands } = invocation;
  prepareHome(home);
  const client = flaggedClient(invocation);
  const csv = await invocation.call(statementRequest, { client, month: operands[0] ?? '' });
  if (flags.out) fs.writeFileSync(flags.out, csv);
  // Not `print`, which would change the line ends.
  else process.stdout.write(csv);
}
