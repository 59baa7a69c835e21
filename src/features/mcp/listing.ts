// Names and filters a server's tools, and reduces their schemas to what models accept.

import type { McpServer } from '../../core/config/settings.ts';
import { followRef } from '../../core/tools/arguments.ts';
import { clip } from '../../core/util/text.ts';
import { hashJson } from './server.ts';

type Schema = Record<string, unknown>;

const MAX_NAME = 64;
const MAX_SCHEMA = 12_000;
const MAX_DEPTH = 16;

/** Our name for a server's tool. It does not depend on other tools, so a policy stays valid when the list changes. */
export function toolName(server: string, tool: string): string {
  const plain = `mcp_${server}_${tool}`;
  if (/^[\w-]+$/.test(tool) && plain.length <= MAX_NAME) return plain;
  return `${plain.replace(/[^\w-]+/g, '_').slice(0, MAX_NAME - 9)}_${hashJson(tool).slice(0, 8)}`;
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

const TYPES = new Set<unknown>(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
const ANY_VALUE = new Set(['const', 'default']);
/** Keywords that hold a plain value, by the type that it must have. */
const PLAIN: Record<string, string[]> = {
  string: ['format', 'pattern', '$ref'],
  boolean: ['uniqueItems'],
  number: 'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems'.split(
    ' ',
  ),
};
const NESTED = new Set(['items', 'additionalProperties', 'not']);
const LISTED = new Set(['prefixItems', 'anyOf', 'oneOf', 'allOf']);
const NAMED = new Set(['properties', 'patternProperties', '$defs', 'definitions']);
const ROOT_KEYWORDS = new Set(['description', 'additionalProperties', ...NAMED]);

const isSchema = (value: unknown): value is Schema => typeof value === 'object' && !!value && !Array.isArray(value);

function keepStandardKeywords(schema: unknown, depth: number, descriptionChars: number): unknown {
  if (typeof schema === 'boolean') return schema;
  if (depth === 0) return {};
  const inner = (value: unknown) => keepStandardKeywords(value, depth - 1, descriptionChars);
  if (!isSchema(schema)) return {};
  const entries = Object.entries(schema).flatMap(([key, value]): [string, unknown][] => {
    if (key === 'description')
      return typeof value === 'string' && descriptionChars ? [[key, clip(value, descriptionChars)]] : [];
    if (key === 'type') {
      const types = [...new Set([value].flat().map((type) => String(type).toLowerCase()))];
      if (!types.length || !types.every((type) => TYPES.has(type))) return [];
      if (schema.nullable === true && !types.includes('null')) types.push('null');
      return [[key, types.length === 1 ? types[0] : types]];
    }
    if (key === 'required')
      return Array.isArray(value) ? [[key, value.filter((name) => typeof name === 'string')]] : [];
    if (key === 'enum') return Array.isArray(value) && value.length ? [[key, value]] : [];
    // Older drafts write a tuple as `items` and an exclusive bound as a flag. Models take only the draft of 2020.
    if (LISTED.has(key) || (key === 'items' && Array.isArray(value)))
      return Array.isArray(value) && value.length ? [[key === 'items' ? 'prefixItems' : key, value.map(inner)]] : [];
    if (NESTED.has(key)) return [[key, inner(value)]];
    if (NAMED.has(key) && isSchema(value))
      return [[key, Object.fromEntries(Object.entries(value).map(([name, one]) => [name, inner(one)]))]];
    return ANY_VALUE.has(key) || PLAIN[typeof value]?.includes(key) ? [[key, value]] : [];
  });
  const clean = Object.fromEntries(entries);
  // A schema with $ref or anyOf has no `type` to add null to, so it is wrapped.
  return schema.nullable === true && !clean.type && depth < MAX_DEPTH ? { anyOf: [clean, { type: 'null' }] } : clean;
}

/** Models refuse anyOf, oneOf or $ref at the root, so the branches' properties are merged into one object. */
function flattenRoot(schema: Schema): Schema {
  const seen = new Set<Schema>();
  const properties = new Map<string, unknown[]>();
  const required = new Set<string>();
  function gather(one: unknown, always: boolean): void {
    if (!isSchema(one) || seen.has(one)) return;
    seen.add(one);
    for (const [name, property] of Object.entries(one.properties ?? {}))
      properties.set(name, [...(properties.get(name) ?? []), property]);
    if (always) for (const name of (one.required ?? []) as string[]) required.add(name);
    for (const part of [followRef(one.$ref, schema), one.allOf].flat()) gather(part, always);
    for (const choice of [one.anyOf, one.oneOf].flat()) gather(choice, false);
  }
  gather(schema, true);
  // Branches often define one property differently, such as an action's name. Every definition is kept.
  const merged = [...properties].map(([name, all]) => {
    const forms = [...new Map(all.map((form) => [JSON.stringify(form), form])).values()];
    return [name, forms.length === 1 ? forms[0] : { anyOf: forms }];
  });
  const root = Object.entries(schema).filter(([key]) => ROOT_KEYWORDS.has(key));
  return {
    ...Object.fromEntries(root),
    type: 'object',
    properties: Object.fromEntries(merged),
    ...(required.size ? { required: [...required] } : {}),
  };
}

/** Keeps only standard keywords. A huge schema loses descriptions, then depth. The server still validates calls. */
export function cleanSchema(schema: Schema): Schema {
  for (const [depth, descriptionChars] of [
    [MAX_DEPTH, 1000],
    [MAX_DEPTH, 100],
    [4, 0],
    [2, 0],
  ] as const) {
    const clean = flattenRoot(keepStandardKeywords(schema, depth, descriptionChars) as Schema);
    if (JSON.stringify(clean).length <= MAX_SCHEMA) return clean;
  }
  return { type: 'object' };
}
