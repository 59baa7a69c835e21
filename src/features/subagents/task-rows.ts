import { eq } from 'drizzle-orm';
import type { TaskSpec } from '../../core/store/client-schema.ts';
import type { Store } from '../../core/store/database.ts';
import { tasks } from './tables.ts';

export type Task = typeof tasks.$inferSelect;

export function addTasks(
  store: Store,
  common: Pick<Task, 'parent' | 'run' | 'call' | 'sources'>,
  each: { goal: string; brief: TaskSpec }[],
): void {
  store.db
    .insert(tasks)
    .values(each.map((task) => ({ ...common, ...task })))
    .run();
}

/** In the order given. */
export const tasksOf = (store: Store, parent: string): Task[] =>
  store.db.select().from(tasks).where(eq(tasks.parent, parent)).orderBy(tasks.id).all();

export const taskDoneBy = (store: Store, child: string): Task | undefined =>
  store.db.select().from(tasks).where(eq(tasks.child, child)).get();

export function updateTask(store: Store, { id }: Task, change: Partial<Task>): void {
  store.db.update(tasks).set(change).where(eq(tasks.id, id)).run();
}

export function dropTasks(store: Store, call: number): void {
  store.db.delete(tasks).where(eq(tasks.call, call)).run();
}
