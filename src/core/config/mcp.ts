import { isScalar, isSeq } from 'yaml';
import {
  field,
  flag,
  freeText,
  keyed,
  number,
  oneOf,
  optional,
  quote,
  type Reader,
  reject,
  section,
  textList,
} from './fields.ts';
import type { McpServer, Policy } from './settings.ts';

type Servers = Record<string, McpServer>;

/** Server names have no "_", so that a tool's name identifies its server. */
export const isServerName = (name: string): boolean => /^[a-z][a-z\d-]{0,23}$/.test(name);
export const isMcpToolName = (name: string): boolean => name.length <= 64 && /^mcp_[a-z][a-z\d-]*_[\w-]+$/.test(name);

/** A refused value is never quoted, since it may hold a secret. */
const template: Reader<string> = (node, reading) => {
  if (!isScalar(node)) return reject(node, reading, 'text, in quotes');
  const text = String(node.value);
  if (!/(?<!\$)\$\{(?![A-Za-z_]\w*\})/.test(text)) return text;
  const message = `${reading.key} has a broken variable. Write \${NAME}, or $\${ for a plain \${.`;
  return reading.document.report(node, message);
};

/** Spaces and empty arguments are kept. */
const args: Reader<string[]> = (node, reading) =>
  (isSeq(node) ? node.items : [node]).map((item) => template(reading.document.resolve(item) ?? item, reading) ?? '');

const url: Reader<string> = (node, reading) => {
  const text = template(node, reading)?.trim();
  if (text === undefined || text.includes('${') || (/^https?:\/\/[^/@]+(\/|$)/i.test(text) && URL.canParse(text)))
    return text;
  return reading.document.report(node, `${reading.key} must be like https://example.com/mcp, with no password in it.`);
};

const named = (pattern: RegExp, what: string) =>
  keyed((name) => (pattern.test(name) ? template : `${quote(name)} cannot name ${what}.`));

const port = number('a port, 1 to 65535', (value) => Number.isInteger(value) && value > 0 && value < 65_536);

const oauth = section<NonNullable<McpServer['oauth']>>({
  client_id: optional<string>(template),
  client_secret: optional<string>(template),
  scope: optional<string>(freeText),
  port: optional<number>(port),
});

const { read: readKeys } = section<McpServer>({
  command: optional<string>(freeText),
  args: optional<string[]>(args),
  env: optional<Record<string, string>>(named(/^[A-Za-z_]\w*$/, 'a variable')),
  cwd: optional<string>(freeText),
  paths: optional<string[]>(args),
  sandbox: optional<boolean>(flag),
  url: optional<string>(url),
  headers: optional<Record<string, string>>(named(/^[\w-]+$/, 'a header')),
  oauth: optional<McpServer['oauth']>(oauth.read),
  include: optional<string[]>(textList),
  exclude: optional<string[]>(textList),
  policy: optional<Policy>(oneOf<Policy>(['auto', 'ask', 'forbid'])),
  timeout_seconds: optional<number>(number('seconds, at most 86400', (value) => value > 0 && value <= 86_400)),
  shared: optional<boolean>(flag),
  enabled: optional<boolean>(flag),
});

const server =
  (complete: boolean): Reader<McpServer> =>
  (node, reading) => {
    const { document, key } = reading;
    if (isScalar(node) && /^(false|no|off)$/i.test(String(node.value))) return { enabled: false };
    const before = document.problems.length;
    const given = readKeys(node, reading);
    if (!given || document.problems.length > before) return undefined;
    const [kind, foreign] = given.url
      ? ['url', ['command', 'args', 'env', 'cwd', 'paths', 'sandbox']]
      : ['command', ['headers', 'oauth']];
    if (!(kind in given))
      return complete ? document.report(node, `${key} needs a command or a url.`) : (given as McpServer);
    const stray = foreign.find((name) => name in given);
    return stray ? document.report(node, `${key} has a ${kind}, so it cannot have ${stray}.`) : (given as McpServer);
  };

const servers = (complete: boolean) =>
  field<Servers>(
    keyed((name) =>
      isServerName(name)
        ? server(complete)
        : `${quote(name)} cannot name a server. Use up to 24 small letters, digits and "-", such as google-drive.`,
    ),
    {},
  );

export const oneServer = server(true);
export const installMcp = servers(true);
/** A client may give just a few keys, to adjust one of the install's servers. */
export const mcp = servers(false);

/** A client that gives its own command or URL inherits nothing of that server, so no header goes to another host. */
export function inheritedServers(install: Servers, overrides: unknown): Servers {
  const own = (overrides as { mcp?: Servers } | undefined)?.mcp ?? {};
  return Object.fromEntries(Object.entries(install).filter(([name]) => !own[name]?.command && !own[name]?.url));
}
