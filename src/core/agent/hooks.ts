/** What the agent loop tells features. */
export type AgentHooks = Record<never, never>;
