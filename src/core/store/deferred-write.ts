import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Store, transact } from './database.ts';

const batches = new WeakMap<Store, { writes: (() => void)[]; done: Promise<void> }>();

/** Writes asked for in one turn of the event loop share one transaction in the next, and succeed or fail together. */
export function writeSoon(store: Store, write: () => void): Promise<void> {
  let batch = batches.get(store);
  if (!batch) {
    const writes: (() => void)[] = [];
    const done = nextTurn().then(() => {
      batches.delete(store);
      transact(store.db, () => {
        for (const one of writes) one();
      });
    });
    batch = { writes, done };
    batches.set(store, batch);
  }
  batch.writes.push(write);
  return batch.done;
}
