// Every change to memory is recorded as entries added and removed, so it can be undone around later edits.
import { and, desc, eq, inArray } from 'drizzle-orm';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { setTimer } from '../../core/store/timers.ts';
import { HOUR, localTime, MINUTE } from '../../core/util/clock.ts';
import { Draft } from './draft.ts';
import { memoryChanges } from './tables.ts';

export type Change = typeof memoryChanges.$inferSelect;
export type Cause = Pick<Change, 'audience' | 'action'> & { by?: string };

const NIGHT_HOUR = 3;

/** The next 03:00 in the client's zone. It may be an hour off when the clocks change. */
export function nextNight(client: Client): number {
  const now = client.clock.now();
  const [hour = 0, minute = 0] = localTime(now, client.settings.timezone).slice(11).split(':').map(Number);
  return now + (((NIGHT_HOUR - hour + 23) % 24) + 1) * HOUR - minute * MINUTE;
}

export function changeMemory<T>(client: Client, cause: Cause, work: (draft: Draft) => T): T {
  return client.commit(() => {
    const draft = new Draft(client);
    const result = work(draft);
    if (draft.edits.length === 0) return result;
    client.db
      .insert(memoryChanges)
      .values({ ...cause, at: client.clock.now(), edits: draft.edits })
      .run();
    if (cause.action !== 'consolidate') setTimer(client, 'consolidate', 'nightly', nextNight(client));
    client.features.emit('memoryChanged', client);
    draft.save();
    return result;
  });
}

/** Stored paths include the client's folder, which may have been renamed since. */
const asNamedNow = (client: Client, file: string): string =>
  file.replace(/^clients\/[^/]+/, () => `clients/${client.id}`);

/** The latest first. */
export const changesIn = (client: Client, audiences: Audience[], limit: number, id?: number): Change[] =>
  client.db
    .select()
    .from(memoryChanges)
    .where(and(inArray(memoryChanges.audience, audiences), id === undefined ? undefined : eq(memoryChanges.id, id)))
    .orderBy(desc(memoryChanges.id))
    .limit(limit)
    .all()
    .map((change) => ({
      ...change,
      edits: change.edits.map((edit) => ({ ...edit, file: asNamedNow(client, edit.file) })),
    }));

export function updateChange(client: Client, { id }: Change, values: Partial<Change>): void {
  client.db.update(memoryChanges).set(values).where(eq(memoryChanges.id, id)).run();
}
