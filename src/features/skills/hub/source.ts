// Parses a skill source, and separates the part that may be stored and shown from its credentials.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { UserError } from '../../../core/util/errors.ts';
import { REDACTED, redact } from '../../../core/util/secrets.ts';
import type { HubMessages } from './messages.ts';

export interface Source {
  kind: 'git' | 'folder' | 'archive';
  transport: 'file' | 'https' | 'http' | 'ssh';
  /** An absolute path, or a URL without its credentials and query. */
  location: string;
  /** The full address, with credentials. Never stored or shown. */
  address: string;
  ref?: string;
}

const ARCHIVE = /\.(zip|tar|tgz|tar\.gz)$/i;
const HAS_SCHEME = /^[a-z][a-z0-9+.-]*:\/\//i;
const SCP_STYLE = /^\w[\w.-]*@\w[\w.-]*:[^\s:@-][^\s@]*$/;
const REF = /^[\p{L}\p{N}_][\p{L}\p{N}_./@+-]*$/u;

export const looksLikeSource = (written: string): boolean => /[/\\:#]|^[.~]/.test(written) || ARCHIVE.test(written);

/** Plain HTTP can be altered on its way, unless it never leaves the machine. */
export const isSecure = ({ protocol, hostname }: URL): boolean =>
  protocol === 'https:' || (protocol === 'http:' && ['127.0.0.1', 'localhost', '[::1]'].includes(hostname));

/** Removes logins and queries from the URLs in a text, and redacts secrets. */
export const withoutCredentials = (text: string): string =>
  redact(text.replace(/(:\/\/)\S*@/g, '$1').replace(/(:\/\/[^\s?]*)\?[^\s#'"]*/g, '$1'));

/** Cleans output from git or a server, which may quote the credential outside any URL. */
export function scrub(text: string, { address }: Source): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const secret = url?.password || (url?.protocol === 'ssh:' ? '' : url?.username);
  return withoutCredentials(secret ? text.replaceAll(secret, REDACTED) : text);
}

export const labelOf = ({ location, ref }: Pick<Source, 'location' | 'ref'>): string =>
  ref ? `${location}#${ref}` : location;

export const localPath = (written: string, base: string): string =>
  path.resolve(base, written.replace(/^~(?=\/|$)/, os.homedir()));

function local(location: string, messages: HubMessages): Source {
  const stat = fs.statSync(location, { throwIfNoEntry: false });
  if (!stat) throw new UserError(messages.missing);
  if (!stat.isDirectory() && !(stat.isFile() && ARCHIVE.test(location))) throw new UserError(messages.unsupported);
  const has = (name: string) => fs.existsSync(path.join(location, name));
  const isRepository = has('.git') || ['HEAD', 'objects', 'refs'].every(has);
  const kind = stat.isFile() ? 'archive' : isRepository ? 'git' : 'folder';
  return { kind, transport: 'file', location, address: location };
}

function remote(written: string, messages: HubMessages): Source {
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (url?.protocol === 'file:') return local(fileURLToPath(url), messages);
  const ssh = url?.protocol === 'ssh:' && /^\w/.test(url.hostname) && /^[\w.]*$/.test(url.username);
  if (!url || !(ssh || isSecure(url))) throw new UserError(messages.unsupported);
  const address = url.href;
  Object.assign(url, { username: ssh ? url.username : '', password: '', search: '' });
  return {
    kind: !ssh && ARCHIVE.test(url.pathname) ? 'archive' : 'git',
    transport: ssh ? 'ssh' : url.protocol === 'https:' ? 'https' : 'http',
    location: url.href,
    address,
  };
}

export function parseSource(written: string, base: string, messages: HubMessages): Source {
  // A folder may be called "C#".
  if (fs.existsSync(localPath(written, base))) return local(localPath(written, base), messages);
  const [, place = written, ref] = /^(.*)#([^#]*)$/s.exec(written) ?? [];
  let source: Source;
  if (HAS_SCHEME.test(place)) source = remote(place, messages);
  else if (SCP_STYLE.test(place)) source = { kind: 'git', transport: 'ssh', location: place, address: place };
  else if (/^-|^\w+::/.test(place)) throw new UserError(messages.unsupported);
  else source = local(localPath(place, base), messages);
  if (ref && (source.kind !== 'git' || !REF.test(ref))) throw new UserError(messages.badRef);
  return ref ? { ...source, ref } : source;
}
