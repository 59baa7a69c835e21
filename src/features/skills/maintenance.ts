// The part of the curator that needs no model: hand edits, skills that ship with an upgrade, and age.

import type { ChatTarget } from '../../core/chat/events.ts';
import type { Library } from '../../core/clients/client.ts';
import { enqueueMessage } from '../../core/store/outbox.ts';
import { getState, setState } from '../../core/store/state.ts';
import { DAY } from '../../core/util/clock.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { writeAuditLog } from './audit-log.ts';
import { hashOf, readBundle } from './bundle.ts';
import { addEvent, allRecords, liveFolder, recordOf, updateRecord } from './ledger.ts';
import { archive, defer } from './lifecycle.ts';
import { skillMessages } from './messages.ts';
import { bundledLibrary, liveNames, reconcile } from './reconcile.ts';
import { candidatesIn, gatesOf, stage } from './staging.ts';

const STALE_AFTER = 30 * DAY;
const ARCHIVE_AFTER = 90 * DAY;

function tell(library: Library, places: ChatTarget[], text: string): void {
  library.store.commit(() => {
    for (const place of places) enqueueMessage(library.store, place, text);
  });
}

/** Only what the agent made ages. Returns the names of the stale ones. */
export function ageSkills(library: Library, places: ChatTarget[]): string[] {
  const { store, settings } = library;
  if (store.clock.inDoubt?.()) return [];
  const now = store.clock.now();
  reconcile(library);
  const idle = allRecords(library).filter(
    ({ hash, author, pinned, touchedAt }) => hash && author === 'agent' && !pinned && now - touchedAt >= STALE_AFTER,
  );
  const scheduled = idle.length ? library.scheduled() : [];
  const ageing = idle.filter(({ name }) => !scheduled.includes(name.toLowerCase()));
  // One that was never marked gets its warning first, so a bot that was off for months archives nothing on waking.
  const unused = ageing
    .filter(({ touchedAt, stale }) => stale && now - touchedAt >= ARCHIVE_AFTER)
    .map(({ name }) => name);
  const turning = ageing.filter(({ stale }) => !stale);
  for (const { name, touchedAt } of turning) {
    store.commit(() => {
      updateRecord(library, name, { stale: true, touchedAt: Math.max(touchedAt, now - ARCHIVE_AFTER + 7 * DAY) });
      addEvent(library, { action: 'stale', name, by: 'curator', why: 'unused for 30 days' });
    });
  }
  for (const name of unused) archive(library, name, 'curator', 'unused for 90 days');
  if (unused.length)
    tell(library, places, skillMessages[settings.language].archivedUnused(escapeMarkdown(unused.join(', '))));
  for (const candidate of candidatesIn(library, ['staged'])) {
    if (now - candidate.at >= settings.approvals.expire_days * DAY) defer(library, candidate, 'unanswered');
  }
  // Always, which also mends a log that was deleted or could not be written.
  writeAuditLog(library);
  return allRecords(library).flatMap(({ name, hash, stale }) => (hash && stale ? [name] : []));
}

/** Each shipped version is offered once, with one notice in place of a card for each. */
export function offerBundled(library: Library, places: ChatTarget[], shipped = bundledLibrary()): void {
  const { store, settings } = library;
  const offered: Record<string, string> = JSON.parse(getState(store, 'bundled-skills') ?? '{}');
  const bundles = liveNames(shipped).map((name) => ({ name, bundle: readBundle(liveFolder(shipped, name)) }));
  const unseen = bundles.filter(({ name, bundle }) => offered[name] !== hashOf(bundle));
  if (unseen.length === 0) return;
  reconcile(library);
  const fresh = unseen.filter(({ name, bundle }) => recordOf(library, name)?.hash !== hashOf(bundle));
  for (const { name, bundle } of fresh) {
    const live = recordOf(library, name);
    const warnings =
      live?.hash && live.author !== 'bundled'
        ? ['The live version is not as it shipped. Promoting this replaces those changes.']
        : [];
    const checks = {
      gates: gatesOf(name, bundle),
      duplicates: live?.hash ? 'upgrade' : 'unchecked',
      warnings,
    } as const;
    stage(library, { name, bundle, author: 'bundled', trigger: 'an upgrade of Steward', checks, by: 'steward' }, []);
  }
  store.commit(() => {
    setState(
      store,
      'bundled-skills',
      JSON.stringify(Object.fromEntries(bundles.map(({ name, bundle }) => [name, hashOf(bundle)]))),
    );
    if (fresh.length)
      tell(
        library,
        places,
        skillMessages[settings.language].bundled(escapeMarkdown(fresh.map(({ name }) => name).join(', '))),
      );
  });
}
