// Servers that speak OpenAI's format differ in what they demand. The model's name gives a first guess, and a refusal
// that names the difference corrects it. A refused request costs nothing.
import { imagesIn, type ModelError, type ModelRequest } from '../../core/model/model.ts';
import { reasoningOf } from './reasoning.ts';

export interface Dialect {
  api: 'chat' | 'responses';
  images: boolean;
  /** `required`: every assistant message must carry `reasoning_content`. `refused`: none may. */
  reasoningContent: 'optional' | 'required' | 'refused';
  /** Where Gemini's thought signatures go, if the model needs them. */
  signatures?: 'extra_content' | 'reasoning_details';
  maxTokensField: 'max_tokens' | 'max_completion_tokens';
  /** OpenAI's reasoning models take tools on chat completions only with their reasoning off. */
  reasoningOff?: boolean;
}

const OPENAI_REASONING_MODEL = /^(gpt-([5-9]|\d\d(?!-turbo))|o\d)(?!.*(chat|search|audio))/i;
const NO_SUCH_ROUTE = /^(404|405|501)\b|not (found|implemented)|(unknown|invalid) (url|route|path|endpoint)/i;

const signatureField = (model: string, url: string): Dialect['signatures'] =>
  /^~?google\//.test(model) && !new URL(url).hostname.endsWith('googleapis.com')
    ? 'reasoning_details'
    : 'extra_content';

export function guessDialect({ model, messages }: ModelRequest, url: string): Dialect {
  const earlier = messages.map(reasoningOf);
  const responses = OPENAI_REASONING_MODEL.test(model) || earlier.some((one) => one.encrypted);
  const wantsReasoning = /deepseek|kimi/i.test(model) || earlier.some((one) => one.reasoning_content);
  const isOpenAi = /(^|\.)openai\.(azure\.)?com$/.test(new URL(url).hostname);
  return {
    api: responses ? 'responses' : 'chat',
    images: true,
    reasoningContent: wantsReasoning ? 'required' : 'optional',
    signatures: /gemini/i.test(model) ? signatureField(model, url) : undefined,
    // OpenAI's newer models refuse the old name, and other servers ignore the new one.
    maxTokensField: isOpenAi || responses ? 'max_completion_tokens' : 'max_tokens',
  };
}

/** The changes that this refusal suggests, best first. */
export function corrections(
  dialect: Dialect,
  error: ModelError,
  request: ModelRequest,
  url: string,
): Partial<Dialect>[] {
  const { message, failure, details } = error;
  if (details.usage || failure === 'aborted') return [];
  const chat = dialect.api === 'chat';
  const refusesField = /unsupported|not (supported|permitted|allowed)|unknown|unrecognized|extra/i.test(message);
  const candidates: [applies: boolean, change: Partial<Dialect>][] = [
    // Otherwise one picture would end a conversation with a model that reads only text.
    [/image|vision|multi-?modal/i.test(message) && imagesIn(request.messages).length > 0, { images: false }],
    // A gateway may offer only chat completions.
    [!chat && NO_SUCH_ROUTE.test(message), { api: 'chat' }],
    [chat && /\/responses|responses api/i.test(message), { api: 'responses' }],
    [chat && /reasoning_effort/.test(message), { reasoningOff: true }],
    [chat && /max_completion_tokens/.test(message), { maxTokensField: 'max_completion_tokens' }],
    [chat && /reasoning_content/.test(message), { reasoningContent: refusesField ? 'refused' : 'required' }],
    [chat && /missing a thought.signature/i.test(message), { signatures: signatureField(request.model, url) }],
  ];
  return candidates.flatMap(([applies, change]) => (applies ? [change] : []));
}
