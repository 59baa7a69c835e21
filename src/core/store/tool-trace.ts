import type { Store } from './database.ts';
import { toolTrace } from './trace-schema.ts';

/** The entry for a run's `used` of a row of history that was recalled. */
export const recalled = ({ id }: { id: number }): string => `recalled:${id}`;

export function traceTool(store: Store, call: Omit<typeof toolTrace.$inferInsert, 'id' | 'at'>): void {
  store.db
    .insert(toolTrace)
    .values({ ...call, at: store.clock.now() })
    .run();
}
