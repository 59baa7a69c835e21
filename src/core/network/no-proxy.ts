import net from 'node:net';

/** Without the brackets of an IPv6 address, or the final dot of a name. */
export const bareHost = (host: string): string => host.replace(/^\[|\]$|\.$/g, '');

export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

function inSubnet(host: string, address: string, bits?: string): boolean {
  const [family, length] = net.isIPv4(address) ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (net.isIP(host) !== net.isIP(address) || Number(bits) > length) return false;
  const subnet = new net.BlockList();
  subnet.addSubnet(address, Number(bits ?? length), family);
  return subnet.check(host, family);
}

function matches(entry: string, url: URL): boolean {
  const host = bareHost(url.hostname);
  const [, written = entry, port] = (!net.isIPv6(entry) && /^(.+):(\d+)$/.exec(entry)) || [];
  if (port && Number(port) !== portOf(url)) return false;
  const [, name = '', bits] = /^(?:\*?\.)?(.*?)(?:\/(\d+))?$/.exec(bareHost(written)) ?? [];
  if (net.isIP(name)) return inSubnet(host, name, bits);
  return name === '*' || host === name || (!net.isIP(host) && host.endsWith(`.${name}`));
}

/** Whether a `NO_PROXY` list covers the URL: by `*`, a domain with its subdomains, an address or a range. */
export const bypasses = (list: string, url: URL): boolean =>
  (list.toLowerCase().match(/[^\s,;，]+/g) ?? []).some((entry) => matches(entry, url));
