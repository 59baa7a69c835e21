// Which proxy each connection of this process goes through.
import { unescape as decodeLeniently } from 'node:querystring';
import { registerSecrets } from '../util/secrets.ts';
import { bypasses } from './no-proxy.ts';

type Variables = Record<string, string | undefined>;

export interface ProxyServer {
  /** The variable that set it. */
  variable: string;
  /** Has no login, so it may be shown. Absent if the value is invalid: connections then fail, and never go direct. */
  url?: URL;
  login?: { user: string; password: string };
}

export const PROXY_VARIABLE = /^(https?|all|no)_proxy$/i;

const LOOPBACK = 'localhost,127.0.0.1,::1,127.0.0.0/8';
const SCHEMES = new Map([
  ['http', 'http'],
  ['https', 'https'],
  // With the "h", git and yt-dlp also let the proxy resolve host names.
  ['socks', 'socks5h'],
  ['socks5', 'socks5h'],
  ['socks5h', 'socks5h'],
]);

let current: { http: ProxyServer; https: ProxyServer; noProxy: string } | undefined;

function parse(variable: string, value: string): ProxyServer {
  // The login ends at the last "@", so a password needs no escaping.
  const [, written = 'http', user, secret = '', host] =
    /^(?:(\w+):\/\/)?(?:([^:]*)(?::(.*))?@)?(.*)$/s.exec(value) ?? [];
  const login = user ? { user: decodeLeniently(user), password: decodeLeniently(secret) } : undefined;
  for (const form of [secret, login?.password]) registerSecrets({ PASSWORD: form });
  const scheme = SCHEMES.get(written.toLowerCase());
  if (!scheme || !URL.canParse(`${scheme}://${host}`)) return { variable };
  const url = new URL(`${scheme}://${host}`);
  if (isSocks(url)) url.port ||= '1080';
  return url.hostname && url.pathname.length <= 1 ? { variable, url, login } : { variable };
}

export const isSocks = (url: URL): boolean => url.protocol === 'socks5h:';

export const addressOf = (url: URL): string => `${url.protocol}//${url.host}`;

/** Sets the proxies of the whole process from the proxy variables. */
export function setProxies(env: Variables): void {
  const first = (...names: string[]) =>
    names
      .flatMap((name) => [name.toLowerCase(), name])
      .map((name) => ({ name, value: env[name]?.trim() ?? '' }))
      .find(({ value }) => value);
  const forHttps = first('HTTPS_PROXY', 'ALL_PROXY', 'HTTP_PROXY');
  const forHttp = first('HTTP_PROXY', 'ALL_PROXY', 'HTTPS_PROXY');
  current = undefined;
  if (!forHttps || !forHttp) return;
  const https = parse(forHttps.name, forHttps.value);
  const http = forHttp.value === forHttps.value ? https : parse(forHttp.name, forHttp.value);
  current = { http, https, noProxy: first('NO_PROXY')?.value ?? LOOPBACK };
}

/** Undefined if the URL is reached directly. */
export function proxyFor(address: string | URL): ProxyServer | undefined {
  if (!current || !URL.canParse(String(address))) return undefined;
  const url = new URL(address);
  if (bypasses(current.noProxy, url)) return undefined;
  return url.protocol === 'https:' ? current.https : current.http;
}

export const proxiesInUse = (): ProxyServer[] => (current ? [...new Set([current.https, current.http])] : []);

function withLogin({ url, login }: ProxyServer): string {
  const prefix = login ? `${encodeURIComponent(login.user)}:${encodeURIComponent(login.password)}@` : '';
  return url ? `${url.protocol}//${prefix}${url.host}` : 'unusable://proxy';
}

/** Proxy variables for a child process, in lower and upper case. Those that `own` sets are left out. */
export function proxyVariables(own: Variables = {}): Record<string, string> {
  if (!current) return {};
  const { http, https, noProxy } = current;
  const taken = Object.keys(own).map((name) => name.toLowerCase());
  const proxies = taken.includes('all_proxy') ? {} : { http_proxy: withLogin(http), https_proxy: withLogin(https) };
  const variables = Object.entries({ ...proxies, no_proxy: noProxy })
    .filter(([name]) => !taken.includes(name))
    .flatMap(([name, value]) => [name, name.toUpperCase()].map((spelling) => [spelling, value]));
  // A Node program ignores the variables without this, and cannot use SOCKS.
  const forNode = [http, https].every(({ url }) => url && !isSocks(url));
  return { ...Object.fromEntries(variables), ...(forNode && { NODE_USE_ENV_PROXY: '1' }) };
}
