// Some models fill every optional argument, and write null, 0, "" or [] in those that they do not use.
import { z } from 'zod';
import type { Tool } from './tool.ts';

type Schema = z.core.JSONSchema.JSONSchema;

/** Stops the walk through circular `$ref`s. */
const MAX_DEPTH = 8;
/** Matches a description that gives an empty value a meaning. */
const EMPTY_HAS_MEANING = /\b(empty|blank|clears?|unsets?)\b|""|\[\]|清空|清除|空字符串|空数组/i;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isBlank = (value: unknown): boolean => value === null || (typeof value === 'string' && !value.trim());

export function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isBlank);
  return isObject(value) ? Object.keys(value).length === 0 : value === 0 || isBlank(value);
}

/** Resolves a `$ref` such as `#/$defs/Address`. */
export function followRef(ref: unknown, root: unknown): unknown {
  if (typeof ref !== 'string' || !/^#(\/|$)/.test(ref)) return undefined;
  const steps = ref.split('/').slice(1);
  return steps.reduce(
    (at, step) => (at as Record<string, unknown> | undefined)?.[step.replaceAll('~1', '/').replaceAll('~0', '~')],
    root,
  );
}

/** The schema, and every schema that it refers to or offers as a choice. */
function branchesOf(schema: unknown, root: Schema, found = new Set<Schema>(), depth = MAX_DEPTH): Schema[] {
  if (isObject(schema) && depth > 0 && !found.has(schema)) {
    found.add(schema);
    for (const inner of [followRef(schema.$ref, root), schema.anyOf, schema.oneOf, schema.allOf].flat())
      branchesOf(inner, root, found, depth - 1);
  }
  return [...found];
}

function allows(schema: Schema, value: null | 0): boolean {
  const types: unknown[] = [schema.type].flat();
  if (value === null && types.includes('null')) return true;
  if (schema.enum) return schema.enum.includes(value);
  if ('const' in schema) return schema.const === value;
  if (value === null || !(types.includes('number') || types.includes('integer'))) return false;
  return Number(schema.minimum ?? 0) <= 0 && Number(schema.exclusiveMinimum ?? -1) < 0;
}

/**
 * Whether an empty value may mean something to an MCP server. null and 0 do wherever its schema allows them. Empty
 * text or an empty list would overwrite a field, so it counts only where the schema says what it does.
 */
function meansSomething(value: unknown, branches: Schema[]): boolean {
  const typed = branches.filter((one) => one.type || one.enum || 'const' in one);
  if (typed.length === 0) return true;
  if (value === null || value === 0) return typed.some((one) => allows(one, value));
  // A space or a line break can be a separator.
  if (typeof value === 'string' && value && typed.some((one) => one.type === 'string' && !one.enum && !one.format))
    return true;
  return branches.some(
    (one) =>
      one.enum?.includes(value as string) ||
      one.minLength === 0 ||
      one.minItems === 0 ||
      EMPTY_HAS_MEANING.test(one.description ?? ''),
  );
}

const ownSchemas = new WeakMap<z.ZodType, Schema>();

function schemaOf({ schema, input }: Tool): Schema {
  if (schema) return schema;
  const own = ownSchemas.get(input) ?? z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  ownSchemas.set(input, own);
  return own;
}

/**
 * Drops optional arguments that are empty, and returns their names. If an empty value means something to a built-in
 * tool, make that argument required or make the value its default.
 */
export function dropUnusedArguments(tool: Tool, given: unknown): { input: unknown; unused: string[] } {
  const root = schemaOf(tool);
  const unused: string[] = [];
  const expand = (schemas: unknown[]) => schemas.flatMap((one) => branchesOf(one, root));

  function clean(value: unknown, branches: Schema[], path: string): unknown {
    if (branches.length === 0) return value;
    if (Array.isArray(value)) {
      const items = expand(branches.map((one) => one.items));
      return value.map((item, index) => clean(item, items, `${path}${index}.`));
    }
    if (!isObject(value)) return value;
    const entries = Object.entries(value).flatMap(([key, written]) => {
      const own = expand(branches.map((one) => one.properties?.[key]));
      const item = clean(written, own, `${path}${key}.`);
      const optional = own.length > 0 && !branches.some((one) => one.required?.includes(key));
      if (!optional || !isEmpty(item) || (tool.schema && meansSomething(item, own))) return [[key, item]];
      unused.push(path + key);
      return [];
    });
    return Object.fromEntries(entries);
  }

  return { input: clean(given ?? {}, expand([root]), ''), unused };
}
