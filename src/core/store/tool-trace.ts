import type { Store } from './database.ts';
import { inserter } from './prepared.ts';
import { toolTrace } from './trace-schema.ts';

/** The entry in a run's `used` for a history row that was recalled. */
export const recalled = ({ id }: { id: number }): string => `recalled:${id}`;

const insert = inserter(toolTrace);

export function traceTool(store: Store, call: Omit<typeof toolTrace.$inferInsert, 'id' | 'at'>): void {
  insert(store, { ...call, at: store.clock.now() });
}
