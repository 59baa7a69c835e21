import { erasures } from '../../../core/agent/erasures.ts';
import type { Client } from '../../../core/clients/client.ts';
import type { Bundle } from '../../skills/index.ts';
import { clientCases, type Reading, shippedCases } from '../cases/files.ts';
import type { Subject } from './scratch.ts';

export interface Subjects {
  subjects: (Subject & { file: string })[];
  broken: Reading['broken'];
}

function subjectsOf(client: Client, { cases, broken }: Reading, shipped: boolean): Subjects {
  const subjects = cases.map(({ file, case: one, audience }) => {
    const scope = { audience, clientFacing: one.client_facing ?? one.audience === 'shared' };
    // A shipped case has no client, so nobody's DM either.
    if (shipped) return { client, file, case: one, shipped, scope: { ...scope, audience: 'shared' as const } };
    return { client, file, case: one, shipped, scope, erasures: erasures(client) };
  });
  return { subjects, broken };
}

export const ownSubjects = (client: Client, skill: string): Subjects =>
  subjectsOf(client, clientCases(client, skill), false);

export const shippedSubjects = (payer: Client, ...versions: Bundle[]): Subjects =>
  subjectsOf(payer, shippedCases(...versions), true);
