import { isMap, isScalar, isSeq } from 'yaml';
import { field, flag, freeText, number, oneOf, optional, type Reader, reject, section } from './fields.ts';
import { oneServer } from './mcp.ts';
import { url, variable } from './media.ts';
import type { McpCall, McpServer, MemoryProviderSettings } from './settings.ts';

/** Settings are read as text, but a tool's arguments have types. */
function plain(node: unknown): unknown {
  if (isSeq(node)) return node.items.map(plain);
  if (isMap(node)) return Object.fromEntries(node.items.map(({ key, value }) => [String(key), plain(value)]));
  if (!isScalar(node)) return null;
  const text = String(node.value);
  return node.type === 'PLAIN' && /^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text) ? JSON.parse(text) : text;
}

const { read: callKeys } = section<McpCall>({
  tool: field(freeText, ''),
  arguments: field<string>(
    (node, reading) => (isMap(node) ? JSON.stringify(plain(node)) : reject(node, reading, 'one "key: value" a line')),
    '',
  ),
});

const call = (...needed: string[]) =>
  optional<McpCall>((node, reading) => {
    const given = callKeys(node, reading);
    if (!given || (given.tool && needed.every((slot) => given.arguments?.includes(slot)))) return given;
    const slots = needed.map((slot) => `"${slot}"`).join(' and ');
    const wanted = slots ? `a tool, and arguments that hold ${slots}, in quotes` : 'a tool';
    return reading.document.report(node, `${reading.key} needs ${wanted}.`);
  });

const { read: keys } = section<MemoryProviderSettings>({
  kind: field<MemoryProviderSettings['kind']>(oneOf(['mem0', 'honcho', 'letta', 'mcp']), 'mcp'),
  url: optional<string>(url),
  key_variable: optional<string>(variable),
  embedding: optional<string>(freeText),
  wait_seconds: optional<number>(number('seconds, at most 10', (value) => value > 0 && value <= 10)),
  at_start: optional<boolean>(flag),
  direct_messages: optional<boolean>(flag),
  server: optional<McpServer>(oneServer),
  create: call('{space}'),
  add: call('{text}'),
  search: call(),
  erase: call('{space}'),
});

const MCP_KEYS = ['server', 'add', 'search', 'erase'];

const read: Reader<NonNullable<ReturnType<typeof keys>>> = (node, reading) => {
  const { document, key } = reading;
  const before = document.problems.length;
  const given = keys(node, reading);
  if (!given || document.problems.length > before) return undefined;
  if (!given.kind) return document.report(node, `${key} needs a kind: mem0, honcho, letta or mcp.`);
  const missing = given.kind === 'mcp' ? MCP_KEYS.filter((name) => !(name in given)) : [];
  if (missing.length) return document.report(node, `${key} of kind mcp needs ${missing.join(', ')}.`);
  const foreign = given.kind === 'mcp' ? ['url', 'key_variable'] : [...MCP_KEYS, 'create'];
  const stray = [...foreign, ...(given.kind === 'letta' ? [] : ['embedding'])].find((name) => name in given);
  return stray ? document.report(node, `${key} of kind ${given.kind} cannot have ${stray}.`) : given;
};

export const memoryProvider = optional<MemoryProviderSettings>(read);
