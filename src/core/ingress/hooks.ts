/** What routing tells features. */
export type IngressHooks = Record<never, never>;
