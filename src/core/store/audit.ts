import { audit } from './client-schema.ts';
import type { Store } from './database.ts';
import { inserter } from './prepared.ts';

const insert = inserter(audit);

export function addAudit(store: Store, entry: Omit<typeof audit.$inferInsert, 'id' | 'at'>): void {
  insert(store, { ...entry, at: store.clock.now() });
}
