export const LANGUAGES = ['en', 'zh'] as const;
export type Language = (typeof LANGUAGES)[number];

/** One area's wording. The compiler checks that Chinese has every phrase that English has. */
export const wording = <Phrases>(en: Phrases, zh: NoInfer<Phrases>): Record<Language, Phrases> => ({ en, zh });
