// A restored database does not know what was done between its backup and the restore.

import type { Client } from '../clients/client.ts';
import { dataParts } from '../data/feature-data.ts';
import { getConversation } from './conversations.ts';
import type { Store } from './database.ts';
import { latestAsked } from './history.ts';
import { getRun, type Run, resultKey, runOfKey, taskOf } from './runs.ts';
import { getState, setState } from './state.ts';

/** A folder so named is in a home while a restore fills it. */
export const RESTORING_PREFIX = '.restoring-';

interface Restored {
  at: number;
  /** Approvals that had been given, and whose calls had not ended. */
  approved: string[];
}

export const noteRestored = (store: Store, restored: Restored): void =>
  setState(store, 'restored', JSON.stringify(restored));

const restoredOf = (store: Store): Restored | null => JSON.parse(getState(store, 'restored') ?? 'null');

/** A restore under a clock that was ahead would have every later request taken for an earlier one. */
export function moveRestoreBack(store: Store): void {
  const restored = restoredOf(store);
  if (restored && restored.at > store.clock.now()) noteRestored(store, { ...restored, at: store.clock.now() });
}

export const approvedBeforeRestore = (store: Store, approval: string | null): boolean =>
  restoredOf(store)?.approved.includes(approval ?? '') ?? false;

/** Slack's history is read again, so the original home may have carried out a command from then. */
export const typedBeforeRestore = (store: Store, at: number | undefined): boolean =>
  at !== undefined && at <= (restoredOf(store)?.at ?? Number.NEGATIVE_INFINITY);

/** Kept by the install, since it must outlast the client's database. */
export const noteDamage = (install: Store, client: string): void =>
  setState(install, `damaged-at:${client}`, String(install.clock.now()));

export const lastDamagedAt = (install: Store, client: string): number =>
  Number(getState(install, `damaged-at:${client}`) ?? Number.NEGATIVE_INFINITY);

/** Whether the run works on a request or a due time that the original home may have dealt with. */
export function askedBeforeRestore(client: Client, run: Run): boolean {
  const restored = restoredOf(client);
  if (!restored) return false;
  const first = getRun(client, taskOf(run)) ?? run;
  const conversation = getConversation(client, first.conversation);
  const [dueAt] = dataParts(client.features, 'dueAt').flatMap((dueAtOf) => dueAtOf(client, conversation) ?? []);
  const causedAt = dueAt ?? latestAsked(client, conversation, 1)[0]?.at;
  return Math.min(first.startedAt, causedAt ?? first.startedAt) <= restored.at;
}

/** For the outbox row of a schedule's result that the original home may have posted: the earliest that it could have. */
export function resultInDoubtSince(store: Store, key: string): number | undefined {
  const id = runOfKey(key);
  const run = id && key === resultKey(id) ? getRun(store, id) : undefined;
  // Only a client has runs.
  return run && askedBeforeRestore(store as Client, run) ? run.startedAt : undefined;
}
