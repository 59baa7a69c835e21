// The proxy and Node checks of `steward doctor`.

import { connectedPlatforms, type HasPlatforms } from '../core/chat/platforms.ts';
import type { Environment } from '../core/config/environment.ts';
import type { Language } from '../core/messages/language.ts';
import { networkMessages } from '../core/messages/network.ts';
import { bareHost, portOf } from '../core/network/no-proxy.ts';
import { addressOf, type ProxyServer, proxiesInUse, proxyFor } from '../core/network/proxies.ts';
import { openTunnel, TunnelError } from '../core/network/tunnel.ts';
import type { Finding } from '../core/util/errors.ts';

/** A service that is reached through this proxy. Opening a tunnel to it also tests the proxy's login. */
function serviceBehind(app: HasPlatforms, proxy: ProxyServer, env: Environment): URL | undefined {
  const service = [
    ...connectedPlatforms(app, env).map((platform) => platform.env.serviceUrl?.(env)),
    env.ANTHROPIC_API_KEY && (env.ANTHROPIC_BASE_URL ?? 'https://api.anthropic.com'),
  ].find((address) => address && proxyFor(address) === proxy);
  return service ? new URL(service) : undefined;
}

async function checkProxy(proxy: ProxyServer, service: URL | undefined, language: Language): Promise<Finding> {
  const messages = networkMessages[language];
  const { url, variable } = proxy;
  if (!url) return { level: 'problem', subject: messages.proxy, detail: messages.invalid(variable) };
  try {
    (await openTunnel(proxy, service && { host: bareHost(service.hostname), port: portOf(service) })).destroy();
  } catch (error) {
    if (!(error instanceof TunnelError)) throw error;
    return { level: 'problem', subject: messages.proxy, detail: error.describe(language), fix: messages.fix(variable) };
  }
  const detail = service
    ? messages.reaches(addressOf(url), variable, service.host)
    : messages.answers(addressOf(url), variable);
  return { level: 'ok', subject: messages.proxy, detail };
}

export async function proxyFindings(app: HasPlatforms, env: Environment, language: Language): Promise<Finding[]> {
  const messages = networkMessages[language];
  const findings = await Promise.all(
    proxiesInUse().map((proxy) => checkProxy(proxy, serviceBehind(app, proxy, env), language)),
  );
  if (proxyFor('http://localhost') || proxyFor('http://127.0.0.1'))
    findings.push({ level: 'warning', subject: messages.proxy, ...messages.loopback });
  return findings;
}

/** better-sqlite3 12 can abort during garbage collection if it was compiled with these versions' headers. */
export function nodeFindings(language: Language, version = process.versions.node): Finding[] {
  if (!/^24\.(19|20|21)\./.test(version)) return [];
  return [{ level: 'warning', subject: 'Node', ...networkMessages[language].unstableNode(version) }];
}
