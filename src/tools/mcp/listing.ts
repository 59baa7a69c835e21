// What a server lists, made fit for a model and for the configuration.

import { clip } from '../../base/text.ts';
import type { McpServer } from '../../clients/settings.ts';
import { digest } from './server.ts';

type Schema = Record<string, unknown>;

const LONGEST_NAME = 64;
const LONGEST_SCHEMA = 12_000;
const DEEPEST = 16;

/** It depends on no other tool, so a policy keeps its meaning whatever the server adds. */
export function toolName(server: string, tool: string): string {
  const plain = `mcp_${server}_${tool}`;
  if (/^[\w-]+$/.test(tool) && plain.length <= LONGEST_NAME) return plain;
  return `${plain.replace(/[^\w-]+/g, '_').slice(0, LONGEST_NAME - 9)}_${digest(tool).slice(0, 8)}`;
}

/** A pattern may give the server's own name for the tool, or ours. */
export function matches(pattern: string, server: string, tool: string): boolean {
  const parts = pattern.split('*').map((part) => part.replace(/[^\w]/g, '\\$&'));
  const whole = new RegExp(`^${parts.join('.*')}$`, 'is');
  return whole.test(tool) || (pattern.startsWith(`mcp_${server}_`) && whole.test(toolName(server, tool)));
}

export function isWanted({ include, exclude }: McpServer, server: string, tool: string): boolean {
  const matching = (pattern: string) => matches(pattern, server, tool);
  return (include?.some(matching) ?? true) && !exclude?.some(matching);
}

const PLAIN = new Set(
  `type enum const default required format pattern $ref minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
  minLength maxLength minItems maxItems uniqueItems`.split(/\s+/),
);
const NESTED = new Set(['items', 'additionalProperties', 'not']);
const LISTED = new Set(['prefixItems', 'anyOf', 'oneOf', 'allOf']);
const NAMED = new Set(['properties', 'patternProperties', '$defs', 'definitions']);

const isSchema = (value: unknown): value is Schema => typeof value === 'object' && !!value && !Array.isArray(value);

function standard(schema: unknown, depth: number, words: number): unknown {
  if (typeof schema === 'boolean') return schema;
  if (depth === 0) return {};
  const inner = (value: unknown) => standard(value, depth - 1, words);
  if (!isSchema(schema)) return {};
  const entries = Object.entries(schema).flatMap(([key, value]): [string, unknown][] => {
    if (key === 'description') return typeof value === 'string' && words ? [[key, clip(value, words)]] : [];
    if (key === 'type' && schema.nullable === true) return [[key, [...new Set([value, 'null'].flat())]]];
    if (key === 'required' && !Array.isArray(value)) return [];
    // Older drafts write a tuple as `items` and an exclusive bound as a flag. Models take only the draft of 2020.
    if (LISTED.has(key) || (key === 'items' && Array.isArray(value)))
      return Array.isArray(value) && value.length ? [[key === 'items' ? 'prefixItems' : key, value.map(inner)]] : [];
    if (key.startsWith('exclusive') && typeof value !== 'number') return [];
    if (NESTED.has(key)) return [[key, inner(value)]];
    if (NAMED.has(key) && isSchema(value))
      return [[key, Object.fromEntries(Object.entries(value).map(([name, one]) => [name, inner(one)]))]];
    return PLAIN.has(key) ? [[key, value]] : [];
  });
  return Object.fromEntries(entries);
}

/** Models refuse a choice at the root, so the properties of its branches are offered together. */
function flatRoot({ anyOf, oneOf, allOf, not: _, ...root }: Schema): Schema {
  const all = [root, allOf].flat().filter(isSchema);
  const branches = [anyOf, oneOf, all].flat().filter(isSchema);
  const properties = Object.fromEntries(branches.flatMap((one) => Object.entries(one.properties ?? {})));
  const required = [...new Set(all.flatMap((one) => one.required ?? []))];
  return { ...root, type: 'object', properties, ...(required.length ? { required } : {}) };
}

/** Standard keywords only. A huge schema loses its descriptions and then its depth; the server still checks calls. */
export function cleanSchema(schema: Schema): Schema {
  for (const [depth, words] of [
    [DEEPEST, 1000],
    [DEEPEST, 100],
    [4, 0],
    [2, 0],
  ] as const) {
    const clean = flatRoot(standard(schema, depth, words) as Schema);
    if (JSON.stringify(clean).length <= LONGEST_SCHEMA) return clean;
  }
  return { type: 'object' };
}
