// A mixture of agents: several models answer one question independently, and the judge compares their answers.
import { z } from 'zod';
import { generateObject } from '../../core/budget/generate-object.ts';
import { CapReached } from '../../core/budget/meter.ts';
import { configuredModels } from '../../core/config/model-settings.ts';
import { ModelError, textOf, userText } from '../../core/model/model.ts';
import { defineTool, type ToolContext } from '../../core/tools/tool.ts';
import { UserError } from '../../core/util/errors.ts';
import { clipMiddle } from '../../core/util/text.ts';

const DEFAULT_MODELS = 3;
const MAX_MODELS = 6;
const SYSTEM = 'Answer on your own, briefly and in the language of the question. Say what you are unsure of.';
const TASK =
  'Several models answered one question. List the points on which they agree, and those on which they differ, saying which answer holds what. Write in the language of the question.';
const COMPARISON = z.object({ agree: z.array(z.string()), differ: z.array(z.string()) });

interface Opinion {
  model: string;
  text: string;
  answered: boolean;
}

const chargedTo = ({ conversation, runId }: ToolContext) => ({
  purpose: 'ask_models',
  conversation: conversation.id,
  run: runId,
});

async function opinionOf(model: string, question: string, context: ToolContext): Promise<Opinion> {
  const { client, signal } = context;
  const request = { model, system: SYSTEM, tools: [], messages: [userText(question)], cache: false, signal };
  try {
    // A fallback model's answer would be mistaken for a second opinion.
    const { message, stop } = await context.model(
      { ...request, maxTokens: client.settings.limits.output_tokens, noFallback: true },
      chargedTo(context),
    );
    const text = textOf(message).trim();
    if (!text || (stop !== 'done' && stop !== 'length'))
      return { model, text: `No answer (${stop}).`, answered: false };
    return { model, text: stop === 'length' ? `${text}\n[Cut off at its length limit.]` : text, answered: true };
  } catch (error) {
    if (!(error instanceof ModelError || error instanceof CapReached)) throw error;
    return { model, text: `No answer: ${error.message}`, answered: false };
  }
}

/** The judge sees numbers and not names, so that it cannot favour its own answer. */
async function compare(question: string, answers: Opinion[], context: ToolContext): Promise<string> {
  if (answers.length < 2) return 'Not compared: only one model answered.';
  const numbered = Object.fromEntries(answers.map(({ text }, index) => [`Answer ${index + 1}`, text]));
  const comparison = await generateObject(context, {
    ...chargedTo(context),
    role: 'judge',
    task: TASK,
    input: JSON.stringify({ question, ...numbered }),
    answer: COMPARISON,
    signal: context.signal,
  });
  if (!comparison?.agree.length && !comparison?.differ.length) return 'Not compared: the judge gave no comparison.';
  const list = (points: string[]) => points.map((point) => `- ${point}`).join('\n') || '(nothing)';
  return `They agree on:\n${list(comparison.agree)}\n\nThey differ on:\n${list(comparison.differ)}`;
}

export const modelTools = [
  defineTool({
    name: 'ask_models',
    description:
      'Get a second opinion: ask several other AI models the same question at once, and compare where their answers agree and differ.',
    input: z.object({
      question: z.string().trim().min(1).describe('with all that they need: they see nothing else'),
      models: z.array(z.string()).max(MAX_MODELS).optional().describe('configured models; by default the first three'),
    }),
    policy: 'auto',
    effect: 'reads',
    deferred: true,
    teamOnly: true,
    grantTarget: () => ({}),
    sends: ({ question }) => question,
    needs: ({ settings }) =>
      configuredModels(settings).length < 2 ? 'It needs two different models. Add one to models.choices.' : undefined,
    async run({ question, models }, context) {
      const { settings } = context.client;
      const offered = configuredModels(settings);
      const asked = models?.length ? [...new Set(models)] : offered.slice(0, DEFAULT_MODELS);
      if (asked.length < 2 || asked.some((model) => !offered.includes(model))) {
        throw new UserError(`Choose two or more of: ${offered.join(', ')}.`);
      }
      const opinions = await Promise.all(asked.map((model) => opinionOf(model, question, context)));
      context.signal.throwIfAborted();
      const answers = opinions.filter(({ answered }) => answered);
      const failures = opinions.filter(({ answered }) => !answered).map(({ model, text }) => `## ${model}\n${text}`);
      if (!answers.length) return { text: ['No model answered.', ...failures].join('\n\n'), untrusted: true };
      // An equal share each, so that a long answer does not push another out of the result.
      const share = Math.floor(settings.limits.tool_result_chars / (answers.length + 1));
      const shown = answers.map(
        ({ model, text }, index) => `## Answer ${index + 1}: ${model}\n${clipMiddle(text, share)}`,
      );
      return { text: [await compare(question, answers, context), ...shown, ...failures].join('\n\n'), untrusted: true };
    },
  }),
];
