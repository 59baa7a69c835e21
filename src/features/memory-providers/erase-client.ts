import type { App } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import { UserError } from '../../core/util/errors.ts';
import { createLog, type Log } from '../../core/util/log.ts';
import { providerConnections } from './connections.ts';
import { NotErased } from './provider.ts';
import { eraseEverySpace } from './sync.ts';

/** Also erases at providers that the client no longer uses. Throws `NotErased` if something is left. */
export async function eraseProviderMemory(client: Client, log: Log): Promise<void> {
  const connections = providerConnections({ clock: client.clock, log });
  await eraseEverySpace({ client, connect: connections.connectMemory }).finally(() => connections.close?.());
}

/** Returns what remains. A failure throws unless forced, since the provider is unreachable once the client is gone. */
export async function eraseAtProvider(app: App, client: Client | undefined, force: boolean): Promise<string[]> {
  const messages = providerMessages[app.settings.install.language];
  if (!client) return [messages.unknown];
  try {
    await eraseProviderMemory(client, createLog('error'));
    return [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (!(error instanceof NotErased)) return [messages.unknown];
    if (force) return [error.message];
    throw new UserError(`${error.message}\n${messages.tryAgain}`);
  }
}
