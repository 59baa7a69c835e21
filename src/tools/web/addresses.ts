// Which addresses may be reached. A name is resolved once, and the socket gets the very answer that was checked.
import dns from 'node:dns/promises';
import net from 'node:net';
import ipaddr from 'ipaddr.js';
import { UserError } from '../../base/errors.ts';
import type { CommonSettings } from '../../clients/settings.ts';

export type Resolver = (host: string) => Promise<string[]>;

export interface Guard {
  settings: Pick<CommonSettings, 'web'>;
  resolver?: Resolver;
}

const systemResolver: Resolver = async (host) => (await dns.lookup(host, { all: true })).map(({ address }) => address);

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
/** Azure's host agent, which has an address from a public range. */
const WIRE_SERVER = '168.63.129.16';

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

export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

function inRange(address: string, entry: string): boolean {
  if (!entry.includes('/') || !ipaddr.isValid(address)) return false;
  const [parsed, range] = [ipaddr.parse(address), ipaddr.parseCIDR(entry)];
  return parsed.kind() === range[0].kind() && parsed.match(range);
}

/** Throws for a refused address. Its result is the `lookup` of the socket, which a literal address would skip. */
export async function checkedLookup(url: URL, { settings, resolver }: Guard): Promise<net.LookupFunction> {
  const allowed = settings.web.allow_private;
  const [host, name] = [hostOf(url), url.hostname.replace(/\.$/, '')];
  const found = net.isIP(host) ? [host] : await (resolver ?? systemResolver)(host).catch(() => []);
  const [first] = found;
  if (!first) throw new UserError(`The name ${host} could not be resolved.`);
  const listed = allowed.includes(name) || allowed.includes(`${name}:${portOf(url)}`);
  if (!listed && !found.every((address) => isPublic(address) || allowed.some((entry) => inRange(address, entry)))) {
    throw new UserError(
      `${url.host} is a private or local address, not a public one. An operator can list it in web.allow_private.`,
    );
  }
  const all = found.map((address) => ({ address, family: net.isIP(address) }));
  return (_, options, done) =>
    process.nextTick(() => (options.all ? done(null, all) : done(null, first, net.isIP(first))));
}
