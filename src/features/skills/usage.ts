import path from 'node:path';
import { hashOf, readBundle, shortHash } from './bundle.ts';
import type { Skill } from './library.ts';

/** For a run's `used`. It is read from the folder, since the ledger cannot catch up inside a transaction. */
export function versionUsed(skill: Skill): string {
  const mark = (hash: string) => `skill:${path.basename(skill.folder)}@${shortHash(hash)}`;
  try {
    return mark(hashOf(readBundle(skill.folder)));
  } catch {
    // A folder that cannot be read whole is in no ledger, and its skill still works.
    return mark(skill.hash);
  }
}
