// The reasoning that a provider requires with each earlier answer, and placeholders for when there is none,
// because another model wrote the message or its reasoning was erased.
import type { Message } from '../../core/model/model.ts';

/** What is kept as a message's `raw`, in the provider's own fields. */
export interface Reasoning {
  /** DeepSeek, Kimi and llama.cpp. */
  reasoning_content?: string;
  /** Ollama and vLLM. */
  reasoning?: string;
  /** OpenRouter. */
  reasoning_details?: Record<string, unknown>[];
  /** Gemini's thought signatures, by call id. */
  extra_content?: Record<string, unknown>;
  /** The Responses API's reasoning items. */
  encrypted?: string[];
  /** The Responses API's label for the text. */
  phase?: 'commentary' | 'final_answer';
}

/** Google's documented value for a call that Gemini did not sign. */
const UNSIGNED = 'skip_thought_signature_validator';

export const reasoningOf = ({ raw }: Message): Reasoning => (raw ?? {}) as Reasoning;

/** Never empty, which Kimi refuses. */
export const reasoningText = ({ reasoning_content, reasoning, reasoning_details = [] }: Reasoning): string =>
  reasoning_content || reasoning || reasoning_details.map(({ text }) => text ?? '').join('') || ' ';

/** Gemini signs only the first of its parallel calls, so a message that has any signature is left as it is. */
export function withSignatures(reasoning: Reasoning, callIds: string[], field?: keyof Reasoning): Reasoning {
  const details = reasoning.reasoning_details ?? [];
  const isSigned = reasoning.extra_content || details.some(({ type }) => type === 'reasoning.encrypted');
  if (!field || isSigned || !callIds.length) return reasoning;
  if (field === 'extra_content') {
    const signature = { google: { thought_signature: UNSIGNED } };
    return { ...reasoning, extra_content: Object.fromEntries(callIds.map((id) => [id, signature])) };
  }
  const placeholder = { type: 'reasoning.encrypted', data: UNSIGNED, format: 'google-gemini-v1' };
  return {
    ...reasoning,
    reasoning_details: [...details, ...callIds.map((id, index) => ({ ...placeholder, id, index }))],
  };
}
