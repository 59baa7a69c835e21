import net from 'node:net';
import { languageOf } from '../core/cli/language.ts';
import { readEnvironment } from '../core/config/environment.ts';
import { networkMessages } from '../core/messages/network.ts';
import { addressOf, proxiesInUse, setProxies } from '../core/network/proxies.ts';
import { SECOND } from '../core/util/clock.ts';
import { UserError } from '../core/util/errors.ts';
import { tryFileOperation } from '../core/util/files.ts';
import type { Log } from '../core/util/log.ts';

/** Node gives each of a host's addresses 250 ms, which is less than one round trip on a slow link. */
const ADDRESS_CONNECT_TIMEOUT = 2 * SECOND;

/** Sets how this process connects to others. It runs before every command. */
export async function setUpNetwork(home: string): Promise<void> {
  net.setDefaultAutoSelectFamilyAttemptTimeout(ADDRESS_CONNECT_TIMEOUT);
  // A command that needs the .env reports a broken one before it connects. Others, such as restore, must still run.
  setProxies(tryFileOperation(() => readEnvironment(home, process.env)) ?? process.env);
  if (proxiesInUse().length > 0) (await import('../core/network/dispatcher.ts')).proxyGlobalFetch();
}

/** Logs each proxy. Throws if one has an invalid address. */
export function announceProxies(home: string, log: Log): void {
  for (const { url, variable } of proxiesInUse()) {
    if (!url) throw new UserError(networkMessages[languageOf(home)].invalid(variable));
    log.info({ proxy: addressOf(url), variable }, 'Connecting through a proxy');
  }
}
