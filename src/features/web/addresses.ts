// Blocks requests to private addresses (SSRF). A host name is resolved once, and the socket uses that checked result.
import dns from 'node:dns/promises';
import type http from 'node:http';
import net from 'node:net';
import ipaddr from 'ipaddr.js';
import type { CommonSettings } from '../../core/config/settings.ts';
import { portOf } from '../../core/network/no-proxy.ts';
import { type ProxyServer, proxyFor } from '../../core/network/proxies.ts';
import { agentThrough } from '../../core/network/tunnel.ts';
import { codeOf, ProxyError, UserError } from '../../core/util/errors.ts';

export type Resolver = (host: string) => Promise<string[]>;

export interface Guard {
  settings: Pick<CommonSettings, 'web'>;
  resolver?: Resolver;
}

const systemResolver: Resolver = async (host) => (await dns.lookup(host, { all: true })).map(({ address }) => address);

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
/** Azure's host agent, which has an address from a public range. */
const WIRE_SERVER = '168.63.129.16';
/** DNS answers that are not real addresses: the fake-IP ranges of proxy programs, and results of poisoned DNS. */
const FAKE_IP_RANGES = [
  '198.18.0.0/15',
  'fc00::/18',
  'fdfe:dcba:9876::/64',
  '0.0.0.0/8',
  '240.0.0.0/4',
  '::/128',
  '2001::/32',
];
const LOCAL_NAME = /^[^.]*$|\.(localhost|local|localdomain|internal|intranet|lan|home|corp|arpa)$/;

export function isPublic(address: string): boolean {
  if (!net.isIP(address) || address.includes('%') || address === WIRE_SERVER) return false;
  const parsed = ipaddr.parse(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

export function webUrl(written: string, base?: URL): URL {
  const url = URL.canParse(written, base?.href) ? new URL(written, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new UserError('Only a whole http:// or https:// URL can be opened.');
}

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

function inRange(address: string, entry: string): boolean {
  if (!entry.includes('/') || !ipaddr.isValid(address)) return false;
  const [parsed, range] = [ipaddr.parse(address), ipaddr.parseCIDR(entry)];
  return parsed.kind() === range[0].kind() && parsed.match(range);
}

const privateAddressError = (url: URL) =>
  new UserError(
    `${url.host} is a private or local address, not a public one. An operator can list it in web.allow_private.`,
  );

class UncheckedName extends UserError {}

/**
 * The https:// URL to retry after plain HTTP failed behind a proxy. Our DNS may have had no usable address, or the
 * proxy may allow only port 443. For HTTPS the proxy resolves the name itself.
 */
export function httpsFallback(url: URL, error: unknown): URL | undefined {
  if (url.protocol !== 'http:' || url.port || net.isIP(hostOf(url)) || !proxyFor(url)) return undefined;
  const failed = error instanceof UncheckedName || error instanceof ProxyError || codeOf(error) === 'ECONNRESET';
  return failed ? new URL(url.href.replace('http:', 'https:')) : undefined;
}

export type Route =
  /** A direct connection. `lookup` returns the addresses that were checked. */
  | { proxy?: undefined; lookup: net.LookupFunction }
  /** Through a proxy. `address` is the IP address that was checked, or the host name. */
  | { proxy: ProxyServer; address: string };

/** How to reach the URL. Throws for a refused address. */
export async function checkedRoute(url: URL, { settings, resolver }: Guard): Promise<Route> {
  const allowed = settings.web.allow_private;
  const [host, name] = [hostOf(url), url.hostname.replace(/\.$/, '')];
  const listed = allowed.includes(name) || allowed.includes(`${name}:${portOf(url)}`);
  const mayReach = (address: string) => isPublic(address) || allowed.some((entry) => inRange(address, entry));
  const proxy = proxyFor(url);
  if (proxy && listed) return { proxy, address: host };
  const found = net.isIP(host) ? [host] : await (resolver ?? systemResolver)(host).catch(() => []);

  if (proxy && !net.isIP(host)) {
    const real = found.filter((address) => !FAKE_IP_RANGES.some((range) => inRange(address, range)));
    if (!real.every(mayReach) || (real.length === 0 && LOCAL_NAME.test(name))) throw privateAddressError(url);
    // Our DNS may be poisoned, so the proxy resolves the name. If an attacker's name resolves to a private host there,
    // that host has no certificate for the name, and TLS fails before the request is sent.
    if (url.protocol === 'https:') return { proxy, address: host };
    // Plain HTTP has no certificate check, so the proxy is given only an address that was checked.
    const checked = [...real, ...found.filter(mayReach)];
    const address = checked.find((one) => net.isIPv4(one)) ?? checked[0];
    if (address) return { proxy, address };
    throw new UncheckedName(
      `This server cannot tell where ${url.host} leads, so behind its proxy it opens it only over https://. An operator can list it in web.allow_private.`,
    );
  }

  const [first] = found;
  if (!first) throw new UserError(`The name ${host} could not be resolved.`);
  if (!listed && !found.every(mayReach)) throw privateAddressError(url);
  if (proxy) return { proxy, address: first };
  const all = found.map((address) => ({ address, family: net.isIP(address) }));
  return {
    lookup: (_, options, done) =>
      process.nextTick(() => (options.all ? done(null, all) : done(null, first, net.isIP(first)))),
  };
}

/** Options for one request. Sockets are not pooled, because each was checked against one client's settings. */
export const requestOptions = (url: URL, route: Route): http.RequestOptions =>
  route.proxy
    ? { agent: agentThrough(route.proxy, url, { address: route.address }) }
    : { agent: false, lookup: route.lookup };
