// What the CLI asks of the process that owns the home. Inputs and results are JSON.
import { z } from 'zod';
import { systemClock } from '../base/clock.ts';
import { ROLES } from '../base/inbox.ts';
import { Directory } from '../clients/directory.ts';
import type { Environment } from '../clients/environment.ts';
import { invite, pair, waitingPairings } from '../gateway/pairing.ts';
import { toolNames } from '../tools/catalogue.ts';

export interface Owner {
  directory: Directory;
}

export function openOwner(home: string, env: Environment): Owner & { close(): void } {
  const directory = new Directory(home, env, systemClock, toolNames);
  return { directory, close: () => directory.close() };
}

const request =
  <Input, Result>(input: z.ZodType<Input>, run: (owner: Owner, input: Input) => Result) =>
  (owner: Owner, given: Input): Result =>
    run(owner, input.parse(given));

export const requests = {
  pair: request(
    z.object({ code: z.string(), role: z.enum(ROLES), client: z.string().optional() }),
    ({ directory }, input) => pair(directory, input.code, input.role, input.client, 'steward pair'),
  ),
  pairings: request(z.object({}), ({ directory }) => waitingPairings(directory)),
  invite: request(z.object({}), ({ directory }) => ({ code: invite(directory) })),
};
