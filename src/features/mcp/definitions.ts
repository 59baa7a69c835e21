// Parses a server's tool list entry by entry, so that one broken entry does not lose the other tools.
import type { Tool as Listed } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { parseJson } from '../../core/util/text.ts';

export type Flaw = 'noName' | 'notObject' | 'duplicate' | 'repaired';

export interface Definition extends Listed {
  /** With any flaw but `repaired` the tool cannot be called. */
  flaw?: Flaw;
}

const text = z.string().optional().catch(undefined);
const jsonObject = z.record(z.string(), z.unknown());

/** The output schema is ignored, since nothing uses it. */
const Entry = z.object({
  name: z.string().regex(/\S/),
  title: text,
  description: text,
  inputSchema: z.unknown().optional(),
  execution: z
    .object({ taskSupport: z.enum(['required', 'optional', 'forbidden']).optional() })
    .optional()
    .catch(undefined),
});

function readDefinition(entry: unknown, index: number): Definition {
  const { data } = Entry.safeParse(entry);
  if (!data) return { name: `#${index + 1}`, inputSchema: { type: 'object' }, flaw: 'noName' };
  const written = data.inputSchema;
  const schema = jsonObject.safeParse(typeof written === 'string' ? parseJson(written) : written).data ?? {};
  const tool: Definition = { ...data, inputSchema: { ...schema, type: 'object' } };
  // MCP sends arguments as an object, so a tool that wants anything else can never get them.
  if (schema.type && !schema.properties && ![schema.type].flat().some((type) => /^(object|dict)$/i.test(`${type}`)))
    return { ...tool, flaw: 'notObject' };
  const plain =
    typeof written === 'object' && schema.type === 'object' && !(schema.$ref || schema.oneOf || schema.anyOf);
  return plain ? tool : { ...tool, flaw: 'repaired' };
}

export const isCallable = ({ flaw }: Definition): boolean => !flaw || flaw === 'repaired';

/** Of two tools with one name, the later is kept. */
export function readDefinitions(entries: unknown[]): Definition[] {
  const tools = entries.map(readDefinition);
  const kept = new Map(tools.filter(isCallable).map((tool) => [tool.name, tool]));
  return tools.map((tool) =>
    isCallable(tool) && kept.get(tool.name) !== tool ? { ...tool, flaw: 'duplicate' } : tool,
  );
}
