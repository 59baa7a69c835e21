import { splitModel } from './names.ts';
import { presetAt } from './presets.ts';

const HOSTED = ['openrouter', 'deepseek'];
/** These accept a million tokens. A lower figure makes compression start before their higher price tiers do. */
const LONG_CONTEXT =
  /^(gpt-(5\.[6-9]|[6-9])|gemini-[3-9]|deepseek-(flash|v[4-9])|kimi-k[3-9]|qwen3\.[7-9]-(max|flash)|glm-5\.[3-9])/;

/** The model's context window in tokens. It errs on the small side, which only makes compression start early. */
export function contextTokens(model: string, url?: string): number {
  const { provider, id } = splitModel(model);
  if (!provider) return /^claude-[a-z]+-([5-9]|\d\d)(-|$)/.test(model) ? 1_000_000 : 200_000;
  if (url && presetAt(url)) return LONG_CONTEXT.test(id) ? 400_000 : 128_000;
  return HOSTED.includes(provider) ? 128_000 : 32_000;
}
