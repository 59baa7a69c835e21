// People may edit systems/ and core/ by hand. Such an edit is live at once; this logs it and keeps the old version.
import fs from 'node:fs';
import path from 'node:path';
import type { Library } from '../../core/clients/client.ts';
import { messageOf } from '../../core/util/errors.ts';
import { listFolder, packagePath } from '../../core/util/files.ts';
import { writeAuditLog } from './audit-log.ts';
import { type Bundle, hashOf, moveInto, readBundle, SKILL_FILE, stampOf, writeTempFolder } from './bundle.ts';
import { addEvent, allRecords, datedName, liveFolder, saveVersion, updateRecord, versionOf } from './ledger.ts';
import { finishMoves } from './live-folders.ts';

export const bundledLibrary = (): { folder: string } => ({ folder: packagePath('skills') });

/** The ledger's names of the folders that hold a SKILL.md. */
export const liveNames = ({ folder }: { folder: string }): string[] =>
  ['systems', 'core'].flatMap((zone) =>
    listFolder(path.join(folder, zone))
      .filter(({ name }) => !name.startsWith('.') && fs.existsSync(path.join(folder, zone, name, SKILL_FILE)))
      .map(({ name }) => (zone === 'core' ? `core/${name}` : name)),
  );

interface Drift {
  name: string;
  approved: string | null;
  /** Empty if the folder is gone. */
  found: Bundle;
  stamp: string;
  /** Why the folder cannot be read. */
  problem?: string;
}

/** Folders that may differ from the ledger. `thorough` reads every file instead of trusting its size and time. */
export function findDrift(library: Library, thorough = false): Drift[] {
  const records = new Map(allRecords(library).map((record) => [record.name, record]));
  const present = new Set(liveNames(library));
  return [...new Set([...present, ...records.keys()])].flatMap((name): Drift[] => {
    const [record, folder] = [records.get(name), liveFolder(library, name)];
    const approved = record?.hash ?? null;
    if (!present.has(name)) return approved ? [{ name, approved, found: [], stamp: '' }] : [];
    try {
      const stamp = stampOf(folder);
      return !thorough && approved && stamp === record?.stamp
        ? []
        : [{ name, approved, found: readBundle(folder), stamp }];
    } catch (error) {
      return [{ name, approved, found: [], stamp: '', problem: messageOf(error) }];
    }
  });
}

function logManualChange(library: Library, name: string, hash: string | null, previous: string | null): void {
  if (previous) {
    const copy = writeTempFolder(library.folder, versionOf(library, previous));
    moveInto(copy, path.join(library.folder, 'promoted'), datedName(library, name, 'retired'));
  }
  const bundled = liveFolder(bundledLibrary(), name);
  const shipped = hash !== null && fs.existsSync(bundled) && hashOf(readBundle(bundled)) === hash;
  const change = previous ? (hash ? 'edited' : 'removed') : 'added';
  const why = shipped ? 'ships with Steward' : `manual change: ${change} by hand`;
  const author = shipped ? 'bundled' : 'person';
  addEvent(library, { action: 'manual', name, hash, previous, author, by: 'files', why });
}

/** Brings the ledger up to date with the folders. Call it before reading the ledger, and outside any transaction. */
export function reconcile(library: Library): void {
  if (library.copy) return;
  finishMoves(library);
  const changes = findDrift(library).filter(({ problem }) => !problem);
  if (changes.length === 0) return;
  library.store.commit(() => {
    for (const { name, approved, found, stamp } of changes) {
      const hash = found.length ? saveVersion(library, found) : null;
      if (hash !== approved) logManualChange(library, name, hash, approved);
      updateRecord(library, name, { stamp });
    }
  });
  writeAuditLog(library);
}
