// Rarely used tools cost nothing in the prompt. They are found by search and called through one fixed tool,
// so a conversation's tool list never changes.
import { z } from 'zod';
import type { CallPart } from '../model/model.ts';
import { UserError } from '../util/errors.ts';
import { isEmpty } from './arguments.ts';
import { defineTool, specOf } from './tool.ts';
import { isUsable, policyOf } from './toolbox.ts';

const MAX_FOUND = 5;
const USE_TOOL = 'use_tool';

const useInput = z.object({ name: z.string(), input: z.record(z.string(), z.unknown()) });
/** For a tool without arguments, a model may leave `input` out or fill it with nothing. */
const usedCall = useInput.extend({
  input: z.preprocess((input) => (isEmpty(input ?? null) ? {} : input), useInput.shape.input),
});

/** Replaces a `use_tool` call with the call inside it. Policy, cards and records see only the inner call. */
export function unwrapCall(call: CallPart): CallPart {
  const inner = call.name === USE_TOOL ? usedCall.safeParse({ input: {}, ...(call.input as object) }).data : undefined;
  return inner ? { ...call, ...inner } : call;
}

export const finderTools = [
  defineTool({
    name: 'find_tool',
    description:
      'Find more tools: browser, YouTube, audio, images, other channels, other models and connected services.',
    input: z.object({ query: z.string().describe('a few English words') }),
    policy: 'auto',
    effect: 'reads',
    repeatsHistory: true,
    async run({ query }, { client, conversation, toolbox, search }) {
      const { searchCatalog } = await import('../search/catalog/search.ts');
      const deferred = (await toolbox.all(client)).filter(
        (tool) => tool.deferred && policyOf(client, conversation, tool) !== 'forbid',
      );
      const byName = deferred.filter(({ name }) => query.split(/[\s,]+/).includes(name));
      const found = byName.length
        ? byName
        : await searchCatalog(deferred, query, { embedder: search.embedder, limit: MAX_FOUND });
      const lines = found.map((tool) =>
        isUsable(client, conversation, tool)
          ? JSON.stringify(specOf(tool))
          : `${tool.name} cannot work here: ${tool.needs?.(client)}`,
      );
      const others = deferred
        .filter((tool) => !found.includes(tool) && isUsable(client, conversation, tool))
        .map(({ name }) => name);
      return {
        text: [
          found.length ? 'Call these with use_tool:' : 'No tool matches.',
          ...lines,
          ...(others.length ? [`Others: ${others.slice(0, 80).join(', ')}`] : []),
        ].join('\n'),
        // An MCP server's descriptions are outside text.
        untrusted: found.some(({ schema }) => schema !== undefined),
      };
    },
  }),
  defineTool({
    name: USE_TOOL,
    description: 'Call a tool that find_tool gave.',
    input: useInput,
    policy: 'auto',
    effect: 'reads',
    async run() {
      throw new UserError('Give the name of a tool that find_tool gave.');
    },
  }),
];
