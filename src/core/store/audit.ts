import { audit } from './client-schema.ts';
import type { Store } from './database.ts';

export function addAudit(store: Store, entry: Omit<typeof audit.$inferInsert, 'id' | 'at'>): void {
  store.db
    .insert(audit)
    .values({ ...entry, at: store.clock.now() })
    .run();
}
