import fs from 'node:fs';
import { readEnvironment } from '../../clients/environment.ts';
import { prepareHome } from '../../clients/home.ts';
import type { Invocation } from '../command.ts';
import { callOwner } from '../owner.ts';
import { findClient, inspectSettings } from '../settings.ts';

export async function run({ home, say, flags, operands: [month = ''] }: Invocation): Promise<undefined> {
  prepareHome(home);
  const client = flags.client && findClient(inspectSettings(home).settings, flags.client, say);
  const csv = await callOwner(home, readEnvironment(home, process.env), 'statement', { client, month });
  if (flags.out) fs.writeFileSync(flags.out, csv);
  // Not `print`, which would change the line ends.
  else process.stdout.write(csv);
}
