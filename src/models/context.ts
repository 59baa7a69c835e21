import { splitModel } from './names.ts';

const HOSTED = ['openrouter', 'deepseek'];

/** How many tokens a model reads at once. It errs on the small side, since too small only compresses early. */
export function contextTokens(model: string): number {
  const { provider } = splitModel(model);
  if (provider) return HOSTED.includes(provider) ? 128_000 : 32_000;
  return /^claude-[a-z]+-([5-9]|\d\d)(-|$)/.test(model) ? 1_000_000 : 200_000;
}
