/** How many tokens a model reads at once. An unknown one gets a size that is safe for every Claude model. */
export const contextTokens = (model: string): number =>
  /^claude-[a-z]+-([5-9]|\d\d)(-|$)/.test(model) ? 1_000_000 : 200_000;
