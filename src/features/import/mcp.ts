// Converts an MCP server from Hermes's or OpenClaw's settings. Whatever could be a secret becomes a variable.

import { leftOut } from '../../core/chat/chat-export.ts';
import { dig, type Fields, fieldsOf, listOf, stringOf } from '../../core/util/loose-json.ts';
import { containsSecret } from '../../core/util/secrets.ts';
import type { SourceItem } from './items.ts';

const SECRET_FLAG = /^-.*(token|secret|pass|pwd|key|auth|credential|header|cookie)|^-[Hpkt]$/i;
const PLAIN_ARGUMENT = /^[\p{L}\p{N}@/.~_ -]*$/u;
const PLAIN_URL = /^https?:\/\/[\w.-]+(:\d+)?(\/[a-z.-]{0,15}\d?)*$/;
const RANDOM = /(?=[\w-]*\d)[\w-]{16,}|[a-z]{24,}/i;
const REFERENCE = /\$\{(?:env:)?(\w+)\}/g;

const isPlain = (text: string): boolean =>
  !containsSecret(text) && !RANDOM.test(text) && (PLAIN_ARGUMENT.test(text) || PLAIN_URL.test(text));

function* serverOf(written: string, given: Fields, known: Fields): Generator<SourceItem> {
  const from = `MCP ${written}`;
  const name = written
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^[^a-z]+/, '')
    .slice(0, 24)
    .replace(/-$/, '');
  const [command, url] = [stringOf(given.command), stringOf(given.url)];
  if (!name || !(command || url)) return yield leftOut(from, 'incomplete');
  if (!url && (containsSecret(command) || /\s-|=|\$\{/.test(command))) return yield leftOut(from, 'commandLine');

  const variables: Record<string, string> = {};
  const unset: string[] = [];
  // Even an unset variable is renamed, or the server would get the install's own variable of that name.
  const hide = (key: string, value: unknown): string => {
    const variable = `MCP_${name}_${key}`.toUpperCase().replace(/\W/g, '_');
    let complete = value === null || typeof value !== 'object';
    const filled = stringOf(value).replace(REFERENCE, (_, reference: string) => {
      complete &&= Boolean(known[reference]);
      return stringOf(known[reference]);
    });
    if (complete && !filled) return '';
    if (complete) variables[variable] = filled;
    else unset.push(variable);
    return `\${${variable}}`;
  };
  const hideAll = (values: unknown, pattern: RegExp, suffix = '') => {
    const entries = Object.entries(fieldsOf(values)).filter(([key]) => pattern.test(key));
    const hidden = entries.map(([key, value]) => [key, hide(key + suffix, value)]);
    return hidden.length ? Object.fromEntries(hidden) : undefined;
  };
  const filter = (key: string) => {
    const value = dig(given.tools ?? given.toolFilter, key);
    const names = (typeof value === 'string' ? [value] : listOf(value)).map(stringOf).filter(Boolean);
    return names.length ? names : undefined;
  };
  const args = listOf(given.args).map(stringOf);
  const cwd = stringOf(given.cwd ?? given.workingDirectory) || undefined;
  const followsSecretFlag = (index: number) => SECRET_FLAG.test(args[index - 1]?.replace(/.*=.*/s, '') ?? '');
  const reach = url
    ? {
        url: PLAIN_URL.test(url) && isPlain(url) ? url : hide('url_secret', url),
        headers: hideAll(given.headers, /^[\w-]+$/),
      }
    : {
        command,
        args: args.length
          ? args.map((arg, at) => (isPlain(arg) && !followsSecretFlag(at) ? arg : hide(`arg${at + 1}_secret`, arg)))
          : undefined,
        env: hideAll(given.env, /^[A-Za-z_]\w*$/),
        cwd,
      };
  const server = { ...reach, include: filter('include'), exclude: filter('exclude') };
  yield { kind: 'mcp', from, name, server, variables };
  for (const variable of unset) yield leftOut(from, 'unset', variable);
  if (given.oauth || given.auth === 'oauth') yield leftOut(from, 'login', name);
}

/** `known` are the source's own variables. */
export function* serversIn(servers: unknown, known: Fields): Generator<SourceItem> {
  for (const [name, given] of Object.entries(fieldsOf(servers))) yield* serverOf(name, fieldsOf(given), known);
}
