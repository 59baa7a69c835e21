// Library upkeep that needs no model: manual edits, folders put into staging/, newly bundled skills, and unused ones.

import fs from 'node:fs';
import path from 'node:path';
import { pauseIn, pauses } from '../../core/budget/pause.ts';
import type { ChatTarget } from '../../core/chat/events.ts';
import type { AdminApp } from '../../core/clients/app.ts';
import type { Library } from '../../core/clients/client.ts';
import { operatorPlaces, teamPlaces } from '../../core/clients/roles.ts';
import { enqueueMessage } from '../../core/store/outbox.ts';
import { getState, setState } from '../../core/store/state.ts';
import { DAY } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder } from '../../core/util/files.ts';
import type { Log } from '../../core/util/log.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { writeAuditLog } from './audit-log.ts';
import { hashOf, parseBundle, readBundle, SKILL_FILE } from './bundle.ts';
import { addEvent, allRecords, liveFolder, recordOf, updateRecord } from './ledger.ts';
import { readFailure } from './library.ts';
import { archive, defer } from './lifecycle.ts';
import { skillMessages } from './messages.ts';
import { bundledLibrary, liveNames, reconcile } from './reconcile.ts';
import {
  addCandidate,
  candidatesIn,
  dismissCandidate,
  gatesOf,
  isOutdated,
  openCandidates,
  SAFE_NAME,
  stage,
  stagedFolder,
} from './staging.ts';
import type { Checks } from './tables.ts';

const STALE_AFTER = 30 * DAY;
const ARCHIVE_AFTER = 90 * DAY;

function notify(library: Library, places: ChatTarget[], text: string): void {
  library.store.commit(() => {
    for (const place of places) enqueueMessage(library.store, place, text);
  });
}

/** Marks the agent's unused skills as stale, and later archives them. Returns the names of the stale ones. */
export function ageSkills(library: Library, places: ChatTarget[]): string[] {
  const { store, settings } = library;
  if (store.clock.recentlyJumped?.()) return [];
  const now = store.clock.now();
  reconcile(library);
  const idle = allRecords(library).filter(
    ({ hash, author, pinned, touchedAt }) => hash && author === 'agent' && !pinned && now - touchedAt >= STALE_AFTER,
  );
  const scheduled = idle.length ? library.scheduled() : [];
  const ageing = idle.filter(({ name }) => !scheduled.includes(name.toLowerCase()));
  // Only a skill already marked stale is archived, so a bot that was off for months archives nothing when it starts.
  const unused = ageing
    .filter(({ touchedAt, stale }) => stale && now - touchedAt >= ARCHIVE_AFTER)
    .map(({ name }) => name);
  const newlyStale = ageing.filter(({ stale }) => !stale);
  for (const { name, touchedAt } of newlyStale) {
    store.commit(() => {
      updateRecord(library, name, { stale: true, touchedAt: Math.max(touchedAt, now - ARCHIVE_AFTER + 7 * DAY) });
      addEvent(library, { action: 'stale', name, by: 'curator', why: 'unused for 30 days' });
    });
  }
  for (const name of unused) archive(library, name, 'curator', 'unused for 90 days');
  if (unused.length)
    notify(library, places, skillMessages[settings.language].archivedUnused(escapeMarkdown(unused.join(', '))));
  for (const candidate of candidatesIn(library, ['staged'])) {
    if (now - candidate.at >= settings.approvals.expire_days * DAY) defer(library, candidate, 'unanswered');
  }
  // Written even if nothing changed, to repair a log that was deleted or could not be written.
  writeAuditLog(library);
  return allRecords(library).flatMap(({ name, hash, stale }) => (hash && stale ? [name] : []));
}

/** Stages each version that ships with Steward once, with a single notice instead of a card for each. */
export function offerBundled(library: Library, places: ChatTarget[], shipped = bundledLibrary()): void {
  const { store, settings } = library;
  const offered: Record<string, string> = JSON.parse(getState(store, 'bundled-skills') ?? '{}');
  const bundles = liveNames(shipped).map((name) => {
    const bundle = readBundle(liveFolder(shipped, name));
    return { name, bundle, hash: hashOf(bundle) };
  });
  const unseen = bundles.filter(({ name, hash }) => offered[name] !== hash);
  if (unseen.length === 0) return;
  reconcile(library);
  const fresh = unseen.filter(({ name, hash }) => recordOf(library, name)?.hash !== hash);
  for (const { name, bundle } of fresh) {
    const live = recordOf(library, name);
    const edited = live?.hash && live.author !== 'bundled';
    const warnings = edited ? ['The live version is not as it shipped. Promoting this replaces those changes.'] : [];
    const checks: Checks = { gates: gatesOf(name, bundle), duplicates: live?.hash ? 'upgrade' : 'unchecked', warnings };
    stage(library, { name, bundle, author: 'bundled', trigger: 'an upgrade of Steward', checks, by: 'steward' }, []);
  }
  const hashes = Object.fromEntries(bundles.map(({ name, hash }) => [name, hash]));
  const names = escapeMarkdown(fresh.map(({ name }) => name).join(', '));
  store.commit(() => {
    setState(store, 'bundled-skills', JSON.stringify(hashes));
    if (fresh.length) notify(library, places, skillMessages[settings.language].bundled(names));
  });
}

function stageFolder(library: Library, folder: string, places: ChatTarget[]): void {
  const bundle = readBundle(path.join(library.folder, 'staging', folder));
  if (!bundle.some((file) => file.path === SKILL_FILE)) throw new UserError(`The folder has no ${SKILL_FILE}.`);
  const undated = folder.replace(/-staged-\d{4}-\d\d-\d\d(-\d+)?$/, '');
  const written = parseBundle(bundle, undated).name;
  const name =
    undated === `core-${written}` ? `core/${written}` : [written, undated].find((one) => SAFE_NAME.test(one));
  if (!name || !SAFE_NAME.test(name)) throw new UserError('Name it with lowercase letters, digits and hyphens.');
  const duplicates = recordOf(library, name)?.hash ? 'upgrade' : 'unchecked';
  const checks = { gates: gatesOf(name, bundle), duplicates, warnings: parseBundle(bundle, name).warnings } as const;
  const staged = { name, bundle, checks, author: 'person', trigger: 'found in staging', by: 'files' } as const;
  library.store.commit(() => addCandidate(library, staged, folder, places));
  writeAuditLog(library);
}

/** Makes a candidate of each folder that a person put into staging/. Returns those that are not valid skills. */
export function stageUnknownFolders(library: Library, places: ChatTarget[]): { path: string; reason: string }[] {
  if (library.copy) return [];
  const known = new Set(openCandidates(library).map(({ folder }) => folder));
  return listFolder(path.join(library.folder, 'staging'))
    .filter((entry) => !entry.isFile() && !known.has(entry.name) && !/^(\.|__MACOSX$)/.test(entry.name))
    .flatMap(({ name }) => {
      try {
        stageFolder(library, name, places);
        return [];
      } catch (error) {
        return [{ path: `staging/${name}`, reason: readFailure(error) }];
      }
    });
}

/** Closes the cards that can no longer be promoted as they stand. */
function closeStaleCards(library: Library): void {
  if (library.copy) return;
  const { leftStaging } = skillMessages[library.settings.language];
  for (const candidate of openCandidates(library)) {
    if (!fs.existsSync(stagedFolder(library, candidate))) {
      dismissCandidate(library, candidate, 'withdrawn', 'files', 'its folder left staging', leftStaging);
      writeAuditLog(library);
    } else if (candidate.state === 'staged' && isOutdated(library, candidate)) defer(library, candidate, 'outdated');
  }
}

/** Takes in manual changes to the folders before the work, and closes stale cards both before and after it. */
export async function withSyncedLibraries<T>(libraries: Library[], work: () => T | Promise<T>): Promise<T> {
  for (const library of libraries) {
    reconcile(library);
    stageUnknownFolders(library, []);
    closeStaleCards(library);
  }
  const result = await work();
  for (const library of libraries) closeStaleCards(library);
  return result;
}

/** Returns the periodic task that runs all of the above on every library. */
export function createUpkeepTask(app: AdminApp, log: Log): () => void {
  let agedOn: number | undefined;
  return () => {
    if (pauses(app.install).has(app.install.id)) return;
    const day = Math.floor(app.clock.now() / DAY);
    const maintain = (library: Library, places: ChatTarget[]) => {
      try {
        if (pauseIn(pauses(app.install), library.store.id)) return;
        if (agedOn === undefined && !library.parent) offerBundled(library, places);
        if (day === agedOn) reconcile(library);
        else ageSkills(library, places);
        stageUnknownFolders(library, places);
        closeStaleCards(library);
      } catch (error) {
        log.error({ err: error, client: library.store.id }, 'a skill library could not be tended');
      }
    };
    // A home with no skills/ gets the bundled ones at its next start, so the folder must not be created here.
    if (fs.existsSync(app.library.folder) && !app.library.copy)
      maintain(app.library, operatorPlaces(app.settings.install));
    // A client's library is also reconciled whenever it is used, so opening its database once a day is enough.
    for (const id of day === agedOn ? [] : app.settings.clients.keys()) {
      const client = fs.existsSync(path.join(app.home, 'clients', id, 'skills')) ? app.client(id) : undefined;
      if (!client) continue;
      maintain(client.library, teamPlaces(client));
      app.release(id);
    }
    agedOn = day;
  };
}
