// Which version of memory each run's prompt held, so that `/why` can show it.
import type { Audience } from '../../core/chat/audience.ts';
import type { Store } from '../../core/store/database.ts';
import { given, prepared } from '../../core/store/prepared.ts';
import { sha256 } from '../../core/util/ids.ts';
import { memoryVersions } from './tables.ts';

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
