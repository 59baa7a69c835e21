import { z } from 'zod';
import type { Scope } from '../base/audience.ts';
import type { Sender } from '../base/events.ts';
import type { Client } from '../clients/client.ts';
import type { Policy } from '../clients/settings.ts';
import type { ToolSpec } from '../models/model.ts';

/** All that a tool can reach. No tool takes a client id. */
export interface ToolContext {
  client: Client;
  scope: Scope;
  runId: string;
  requester: Sender;
  /** The conversation holds outside text. */
  untrusted: boolean;
  signal: AbortSignal;
}

export interface ToolResult {
  text: string;
  /** The text came from outside: a file, a page, a command's output. */
  untrusted?: boolean;
  /** Versions of what it brought in, for the run's record. */
  used?: string[];
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  policy: Policy;
  /** `reads` run side by side. After a crash `repeatable` runs again, and `once` only with a fresh approval. */
  effect: 'reads' | 'repeatable' | 'once';
  /** Needs approval in a conversation that holds outside text, whatever its policy. */
  asksAfterOutsideText?: boolean;
  /** A digest of what the call would act on. An approval is void once it changes. */
  target?(input: Input, context: ToolContext): Promise<string>;
  /** Throws a `UserError` to tell the model what was wrong. */
  run(input: Input, context: ToolContext): Promise<ToolResult>;
}

export const defineTool = <Input>(tool: Tool<Input>): Tool => tool as Tool;

export function specOf({ name, description, input }: Tool): ToolSpec {
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    // An integer's default bounds would cost tokens in every request.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { name, description, schema };
}
