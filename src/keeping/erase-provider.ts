import { UserError } from '../base/errors.ts';
import { createLog } from '../base/log.ts';
import type { ProviderWording } from '../base/wording/providers.ts';
import type { Client } from '../clients/client.ts';
import { StillHeld } from '../memory/providers/provider.ts';
import { eraseProviderMemory } from '../tools/memory-providers.ts';

/** Returns what remains. Unless forced it stops the erasure, since only this client's folder can reach the provider. */
export async function eraseAtProvider(
  client: Client | undefined,
  words: ProviderWording,
  force: boolean,
): Promise<string[]> {
  if (!client) return [words.unknown];
  try {
    await eraseProviderMemory(client, createLog('error'));
    return [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (!(error instanceof StillHeld)) return [words.unknown];
    if (force) return [error.message];
    throw new UserError(`${error.message}\n${words.tryAgain}`);
  }
}
