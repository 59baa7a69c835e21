import { z } from 'zod';
import type { Scope } from '../base/audience.ts';
import type { Sender } from '../base/events.ts';
import type { Asker } from '../budget/helper.ts';
import type { Policy } from '../clients/settings.ts';
import type { ToolSpec } from '../models/model.ts';
import type { Search } from '../search/search.ts';
import type { Conversation } from '../store/conversations.ts';

/** One client, and the services that work for it. */
export interface Kit extends Asker {
  search: Search;
}

/** All that a tool can reach. No tool takes a client id. */
export interface ToolContext extends Kit {
  conversation: Conversation;
  scope: Scope;
  runId: string;
  requester: Sender;
  /** Where the conversation's outside text came from; empty if it holds none. */
  sources: string[];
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
  /** Not offered where the client's own people read. */
  teamOnly?: boolean;
  /** Its results come from history, so they are not added to it. */
  repeatsHistory?: boolean;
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
