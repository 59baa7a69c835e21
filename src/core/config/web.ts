import net from 'node:net';
import { field, freeText, listOf, number, optional, scalar, section } from './fields.ts';
import type { CommonSettings } from './settings.ts';

/** Normalised as in a URL, so that the network guard can compare plain strings. */
const place = scalar('a host, host:port or range, such as wiki.internal, 10.0.0.5:8080 or 10.1.0.0/16', (text) => {
  const [, start = '', bits] = /^(.+)\/(\d{1,3})$/.exec(text) ?? [];
  if (net.isIP(start)) return Number(bits) <= (net.isIPv4(start) ? 32 : 128) ? text : undefined;
  const written = net.isIPv6(text) ? `[${text}]` : text;
  if (/[\s/@?#*\\]/.test(written) || !URL.canParse(`http://${written}`)) return undefined;
  const port = /:(\d+)$/.exec(written)?.[1];
  return new URL(`http://${written}`).hostname.replace(/\.$/, '') + (port ? `:${Number(port)}` : '');
});

const url = scalar('a URL such as http://localhost:8888', (text) =>
  /^https?:\/\//i.test(text) && URL.canParse(text) ? text : undefined,
);

export const web = section<CommonSettings['web']>({
  allow_private: field<string[]>(listOf(place), []),
  searxng_url: optional(url),
  search_usd: field(
    number('US dollars a search as a plain number, such as 0.01', () => true),
    0.01,
  ),
});

export const browser = section<CommonSettings['browser']>({
  executable: optional(freeText),
});
