/** What the worker and the outbox tell features. */
export type RuntimeHooks = Record<never, never>;
