import { eq, lt } from 'drizzle-orm';
import type { Store } from '../../../core/store/database.ts';
import { DAY } from '../../../core/util/clock.ts';
import { trialRecords } from './tables.ts';

type TrialRecord = typeof trialRecords.$inferSelect;

const KEPT_FOR = 30 * DAY;

export const findRecord = ({ db }: Store, key: string): TrialRecord | undefined =>
  db.select().from(trialRecords).where(eq(trialRecords.key, key)).get();

export function addRecord(store: Store, record: Omit<TrialRecord, 'at'>): void {
  const row = { ...record, at: store.clock.now() };
  store.commit(() => {
    store.db
      .delete(trialRecords)
      .where(lt(trialRecords.at, row.at - KEPT_FOR))
      .run();
    store.db.insert(trialRecords).values(row).onConflictDoUpdate({ target: trialRecords.key, set: row }).run();
  });
}
