import fs from 'node:fs';
import type { Invocation } from '../../core/cli/command.ts';
import { findClient, inspectSettings } from '../../core/cli/settings.ts';
import { prepareHome } from '../../core/clients/home.ts';
import { readEnvironment } from '../../core/config/environment.ts';
import { callOwner } from '../owner.ts';

export async function run({ home, say, flags, operands: [month = ''] }: Invocation): Promise<undefined> {
  prepareHome(home);
  const client = flags.client && findClient(inspectSettings(home).settings, flags.client, say);
  const csv = await callOwner(home, readEnvironment(home, process.env), 'statement', { client, month });
  if (flags.out) fs.writeFileSync(flags.out, csv);
  // Not `print`, which would change the line ends.
  else process.stdout.write(csv);
}
