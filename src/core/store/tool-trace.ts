import type { Audience } from '../chat/audience.ts';
import { sha256 } from '../util/ids.ts';
import type { Store } from './database.ts';
import { given, prepared } from './prepared.ts';
import { memoryVersions, toolTrace } from './trace-schema.ts';

const addVersion = prepared((db) =>
  db
    .insert(memoryVersions)
    .values({ hash: given('hash'), audience: given('audience'), lines: given('lines'), at: given('at') })
    .onConflictDoNothing(),
);

/** Returns its entry for a run's `used`. */
export function keepMemoryVersion(store: Store, audience: Audience, lines: string[] = []): string {
  const hash = sha256(JSON.stringify(lines)).slice(0, 12);
  addVersion(store).run({ hash, audience, lines, at: store.clock.now() });
  return `memory@${hash}`;
}

/** The entry for a run's `used` of a row of history that was recalled. */
export const recalled = ({ id }: { id: number }): string => `recalled:${id}`;

export function traceTool(store: Store, call: Omit<typeof toolTrace.$inferInsert, 'id' | 'at'>): void {
  store.db
    .insert(toolTrace)
    .values({ ...call, at: store.clock.now() })
    .run();
}
