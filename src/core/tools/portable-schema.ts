// A provider refuses the whole request for one unsupported tool schema, and providers differ in what they support.
import { z } from 'zod';
import type { ToolSpec } from '../model/model.ts';
import { specOf, type Tool } from './tool.ts';

const bound = z.number().optional();

/** The subset of JSON Schema that every provider accepts. */
const Portable: z.ZodType = z.lazy(() =>
  z
    .strictObject({
      type: z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean']),
      description: z.string().optional(),
      default: z.unknown().optional(),
      enum: z.array(z.string().min(1)).optional(),
      properties: z.record(z.string().regex(/^[\w.-]{1,64}$/), Portable).optional(),
      required: z.array(z.string()).optional(),
      additionalProperties: z.boolean().optional(),
      items: Portable.optional(),
      ...{ minimum: bound, maximum: bound, minLength: bound, maxLength: bound, minItems: bound, maxItems: bound },
    })
    .refine(({ type, items }) => type !== 'array' || items)
    .refine(({ required = [], properties = {} }) => required.every((name) => Object.hasOwn(properties, name))),
);

/** The tool's entry in a request. An MCP schema that a provider might refuse is moved into the description, as text. */
export function requestSpecOf(tool: Tool): ToolSpec {
  const spec = specOf(tool);
  if (!tool.schema || Portable.safeParse(tool.schema).success) return spec;
  return {
    name: spec.name,
    description: `${spec.description}\nIts arguments follow this JSON Schema: ${JSON.stringify(spec.schema)}`,
    schema: { type: 'object', properties: {}, additionalProperties: true },
  };
}
