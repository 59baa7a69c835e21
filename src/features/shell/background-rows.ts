import { eq } from 'drizzle-orm';
import type { Store } from '../../core/store/database.ts';
import { clearTimer } from '../../core/store/timers.ts';
import { backgroundCommands } from './tables.ts';

export type BackgroundCommand = typeof backgroundCommands.$inferSelect;

export function addBackground(store: Store, row: BackgroundCommand): void {
  store.db.insert(backgroundCommands).values(row).run();
}

export const getBackground = (store: Store, id: string): BackgroundCommand | undefined =>
  store.db.select().from(backgroundCommands).where(eq(backgroundCommands.id, id)).get();

export const allBackground = (store: Store): BackgroundCommand[] => store.db.select().from(backgroundCommands).all();

export const backgroundIn = (store: Store, conversation: string): BackgroundCommand[] =>
  allBackground(store).filter((row) => row.conversation === conversation);

/** `runInBackground` polls the row, and kills the process once the row is gone. */
export function removeBackground(store: Store, id: string): BackgroundCommand | undefined {
  clearTimer(store, 'command', id);
  return store.db.delete(backgroundCommands).where(eq(backgroundCommands.id, id)).returning().get();
}
