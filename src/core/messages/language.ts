export const LANGUAGES = ['en', 'zh'] as const;
export type Language = (typeof LANGUAGES)[number];

/** Pairs English and Chinese messages. The compiler checks that Chinese has every key that English has. */
export const defineMessages = <Phrases>(en: Phrases, zh: NoInfer<Phrases>): Record<Language, Phrases> => ({ en, zh });

export const pluralize = (count: number, one: string, many = `${one}s`): string =>
  `${count} ${count === 1 ? one : many}`;

/** A single call can cost less than a cent. */
export const dollars = (usd: number): string => `$${usd.toFixed(usd < 0.1 ? 4 : 2)}`;
