// The only code that changes systems/ and core/. The ledger commits first and the folders move afterwards, so a move
// cut short by a crash is finished before the library is next read. Never call these inside a transaction.

import fs from 'node:fs';
import path from 'node:path';
import type { AdminApp } from '../../core/clients/app.ts';
import type { Library } from '../../core/clients/client.ts';
import { getState, setState } from '../../core/store/state.ts';
import { listFolder } from '../../core/util/files.ts';
import type { Log } from '../../core/util/log.ts';
import { writeAuditLog } from './audit-log.ts';
import { filesIn, hashOf, moveInto, readBundle, stampOf, writeTempFolder } from './bundle.ts';
import { addEvent, datedName, liveFolder, type NewEvent, recordOf, updateRecord, versionOf } from './ledger.ts';

const UNFINISHED = 'skill-moves';

interface Moves {
  names: string[];
  /** The candidate's folder under staging/, which is removed once its files are live. */
  staged?: string;
}

function matchesHash(folder: string, hash: string | null): boolean {
  try {
    return hashOf(readBundle(folder)) === hash;
  } catch {
    return false;
  }
}

/** Removes a promoted candidate's folder. If it has anything that the ledger lacks, it moves to promoted/ instead. */
function clearStaged(library: Library, staged: string, hash: string | null): void {
  const folder = path.join(library.folder, 'staging', staged);
  const stat = fs.lstatSync(folder, { throwIfNoEntry: false });
  if (!stat) return;
  const copied =
    stat.isDirectory() &&
    matchesHash(folder, hash) &&
    fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory()).length ===
      filesIn(folder).length;
  if (copied) fs.rmSync(folder, { recursive: true });
  else moveInto(folder, path.join(library.folder, 'promoted'), staged);
}

function syncFolderToLedger(library: Library, name: string): void {
  const live = liveFolder(library, name);
  const hash = recordOf(library, name)?.hash ?? null;
  const present = fs.lstatSync(live, { throwIfNoEntry: false });
  if (!matchesHash(live, hash)) {
    const incoming = hash && writeTempFolder(library.folder, versionOf(library, hash));
    if (present)
      moveInto(live, path.join(library.folder, 'promoted'), datedName(library, name, hash ? 'retired' : 'archived'));
    if (incoming) moveInto(incoming, path.dirname(live), path.basename(live));
  }
  if (hash) updateRecord(library, name, { stamp: stampOf(live) });
}

export function finishMoves(library: Library): void {
  const { store, folder } = library;
  const unfinished = getState(store, UNFINISHED);
  if (!unfinished) return;
  const { names, staged }: Moves = JSON.parse(unfinished);
  const halfWritten = listFolder(folder).filter(({ name }) => name.startsWith('.incoming-'));
  for (const { name } of halfWritten) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
  for (const name of names) syncFolderToLedger(library, name);
  if (staged) clearStaged(library, staged, recordOf(library, names[0] ?? '')?.hash ?? null);
  try {
    writeAuditLog(library);
  } finally {
    // A log that cannot be written must not hold up every later use of the library.
    setState(store, UNFINISHED, undefined);
  }
}

/** Makes each event's `hash` its skill's live version, atomically. `inTransaction` commits together with them. */
export function changeLive(library: Library, events: NewEvent[], staged?: string, inTransaction?: () => void): void {
  const { store } = library;
  if (store.db.$client.inTransaction) throw new Error('The ledger must commit before any folder moves');
  // Throws for an unreadable folder: it is not in the ledger, so no card or diff has shown what would be replaced.
  for (const { name } of events) readBundle(liveFolder(library, name));
  store.commit(() => {
    for (const event of events) addEvent(library, { ...event, previous: recordOf(library, event.name)?.hash });
    setState(store, UNFINISHED, JSON.stringify({ names: events.map(({ name }) => name), staged } satisfies Moves));
    inTransaction?.();
  });
  finishMoves(library);
}

/** Finishes interrupted moves at startup. Only a client with work due can have been in the middle of one. */
export function recoverLibraries(app: AdminApp, log: Log): void {
  const busy = app.due.entries().flatMap(([id, at]) => (at === 0 ? (app.client(id) ?? []) : []));
  for (const library of [app.library, ...busy.map((client) => client.library)]) {
    try {
      finishMoves(library);
    } catch (error) {
      log.error({ err: error, client: library.store.id }, 'a change to a skill library could not be finished');
    }
  }
}
