import net from 'node:net';
import { languageOf } from '../core/cli/language.ts';
import { type Environment, readEnvironment } from '../core/config/environment.ts';
import { networkMessages } from '../core/messages/network.ts';
import { addressOf, proxiesInUse, setProxies } from '../core/network/proxies.ts';
import { SECOND } from '../core/util/clock.ts';
import { UserError } from '../core/util/errors.ts';
import type { Log } from '../core/util/log.ts';

/** Node gives each of a host's addresses 250 ms, which is less than one round trip on a slow link. */
const ADDRESS_CONNECT_TIMEOUT = 2 * SECOND;

function environmentOf(home: string): Environment {
  try {
    return readEnvironment(home, process.env);
  } catch (error) {
    // A command that needs the .env reports this itself, before it connects. Others, such as restore, must still run.
    if (error instanceof UserError || (error instanceof Error && 'syscall' in error)) return process.env;
    throw error;
  }
}

/** Sets how this process connects to others. It runs before every command. */
export async function setUpNetwork(home: string): Promise<void> {
  net.setDefaultAutoSelectFamilyAttemptTimeout(ADDRESS_CONNECT_TIMEOUT);
  setProxies(environmentOf(home));
  if (proxiesInUse().length > 0) (await import('../core/network/dispatcher.ts')).proxyGlobalFetch();
}

/** Logs each proxy. Throws if one has an invalid address. */
export function announceProxies(home: string, log: Log): void {
  for (const { url, variable } of proxiesInUse()) {
    if (!url) throw new UserError(networkMessages[languageOf(home)].invalid(variable));
    log.info({ proxy: addressOf(url), variable }, 'Connecting through a proxy');
  }
}
