// Resolves conflicting channel claims. A typo in one client's file must never give it another client's conversations.
import type { Address } from '../util/ids.ts';
import type { SettingsProblem } from './settings.ts';
import type { TrackedFile } from './tracked-file.ts';

/** The channels of each client, by its id. */
export type Ownership = ReadonlyMap<string, readonly Address[]>;

export function resolveClaims(
  clients: ReadonlyMap<string, TrackedFile>,
  before: Ownership,
): { ownership: Ownership; conflicts: SettingsProblem[] } {
  const claims = new Map<Address, { id: string; file: string; line: number }[]>();
  const ownership = new Map<string, Address[]>();
  for (const [id, { file, good }] of clients) {
    ownership.set(id, []);
    for (const [channel, line] of good?.claims ?? []) {
      claims.set(channel, [...(claims.get(channel) ?? []), { id, file, line }]);
    }
  }
  const conflicts: SettingsProblem[] = [];
  for (const [channel, rivals] of claims) {
    const owner = rivals.length === 1 ? rivals[0] : rivals.find(({ id }) => before.get(id)?.includes(channel));
    if (owner) ownership.get(owner.id)?.push(channel);
    for (const loser of rivals.filter((rival) => rival !== owner)) {
      const others = rivals.filter((rival) => rival !== loser).map(({ file, line }) => `${file}:${line}`);
      const meanwhile = owner ? `it stays with ${owner.id}` : 'it belongs to no client';
      const message = `${channel} is also claimed in ${others.join(' and ')}. List it for one client only; until then ${meanwhile}.`;
      conflicts.push({ file: loser.file, line: loser.line, message });
    }
  }
  return { ownership, conflicts };
}
