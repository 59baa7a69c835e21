// Candidates. The agent, the hub and the curator can only stage a folder and post a card; a person makes it live.

import fs from 'node:fs';
import path from 'node:path';
import { eq, inArray } from 'drizzle-orm';
import type { ChatTarget } from '../../core/chat/events.ts';
import type { Client, Library } from '../../core/clients/client.ts';
import { setTimer } from '../../core/store/timers.ts';
import { SECOND } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { newId } from '../../core/util/ids.ts';
import { replaces } from './access.ts';
import { writeAuditLog } from './audit-log.ts';
import { type Bundle, hashOf, moveInto, parseBundle, writeTempFolder } from './bundle.ts';
import { baseHash, type Candidate, closeCard, evidenceFor, sendCard } from './card.ts';
import { type Evidence, summarizeEvidence } from './evidence.ts';
import { failedGates } from './gates.ts';
import { addEvent, datedName, recordOf, saveVersion } from './ledger.ts';
import { reconcile } from './reconcile.ts';
import { type Checks, skillCandidates } from './tables.ts';

export type NewCandidate = Pick<Candidate, 'name' | 'author' | 'trigger' | 'checks'> &
  Partial<Pick<Candidate, 'id' | 'source' | 'merges' | 'client' | 'audience' | 'evidence'>> & {
    bundle: Bundle;
    /** For the audit log: a person's address, or the part of the bot that made it. */
    by: string;
    /** The client whose cases its card may quote. */
    reader?: Client;
  };

export const candidatesIn = ({ store }: Library, states: Candidate['state'][]): Candidate[] =>
  store.db
    .select()
    .from(skillCandidates)
    .where(inArray(skillCandidates.state, states))
    .orderBy(skillCandidates.at)
    .all();

export const everyCandidate = ({ store }: Library): Candidate[] => store.db.select().from(skillCandidates).all();

export const openCandidates = (library: Library): Candidate[] => candidatesIn(library, ['staged', 'deferred']);

export const stagedFolder = (library: Library, { folder }: Candidate): string =>
  path.join(library.folder, 'staging', folder);

export function updateCandidate({ store }: Library, { id }: Candidate, change: Partial<Candidate>): void {
  store.db.update(skillCandidates).set(change).where(eq(skillCandidates.id, id)).run();
}

/** The gates that the bundle fails. A core module is not a procedure, so it has none. */
export const gatesOf = (name: string, bundle: Bundle): string[] =>
  name.startsWith('core/') ? [] : failedGates(parseBundle(bundle, name));

/** Whether a skill that the candidate would replace has changed since its card was made. */
export const isOutdated = (library: Library, { name, base, merges }: Candidate): boolean =>
  Object.entries({ ...merges, [name]: base }).some(([one, hash]) => (recordOf(library, one)?.hash ?? null) !== hash);

const summarizeChecks = ({ gates, duplicates, leaks, warnings }: Checks): string =>
  [
    gates.length ? `${gates.length} gate(s) failed` : 'gates passed',
    `duplicates: ${duplicates === 'unchecked' ? 'not checked' : duplicates}`,
    leaks && `client details: ${leaks === 'clear' ? 'none' : 'none by code, not checked by the judge'}`,
    warnings.length > 0 && `${warnings.length} warning(s)`,
  ]
    .filter(Boolean)
    .join('; ');

export const summarizeVerdicts = (library: Library, candidate: Candidate): string =>
  `${summarizeChecks(candidate.checks)}; ${summarizeEvidence(evidenceFor(library, candidate))}`;

/** The delay lets several edits in a row share one trial. */
const TRIAL_DELAY = 3 * SECOND;

/** Returns the updated candidate. Earlier results stay until there are new ones. Call it inside a transaction. */
export function queueTrial(library: Library, candidate: Candidate): Candidate {
  const { store } = library;
  const blank = { live: baseHash(library, candidate), candidate: candidate.hash, results: [], broken: 0, leftOut: 0 };
  const earlier = evidenceFor(library, candidate) ?? blank;
  const evidence: Evidence = { ...earlier, job: newId(), state: 'waiting', awaited: library.shards };
  updateCandidate(library, candidate, { evidence });
  setTimer(store, 'trial', candidate.id, store.clock.now() + TRIAL_DELAY);
  return { ...candidate, evidence };
}

/** Ends a candidate without promoting it. Its folder is kept, under rejected/. */
export function dismissCandidate(
  library: Library,
  candidate: Candidate,
  state: 'rejected' | 'revised' | 'withdrawn',
  by: string,
  why?: string,
  how?: string,
): void {
  const folder = stagedFolder(library, candidate);
  library.store.commit(() => {
    updateCandidate(library, candidate, { state });
    const { name, hash, trigger } = candidate;
    addEvent(library, { action: state, name, hash, trigger, checks: summarizeVerdicts(library, candidate), by, why });
    closeCard(library, candidate, state, how);
    if (fs.existsSync(folder)) moveInto(folder, path.join(library.folder, 'rejected'), candidate.folder);
  });
}

export const SAFE_NAME = /^(core\/)?[\p{L}\p{N}_][\p{L}\p{N}_. +-]{0,99}$/u;

const originOf = ({ author, client = null, audience }: Pick<NewCandidate, 'author' | 'client' | 'audience'>) => ({
  author,
  client,
  audience: audience ?? (client ? 'team' : null),
});

/** Makes a candidate of a folder that is in staging/. Call it inside a transaction. */
export function addCandidate(
  library: Library,
  { bundle, by, reader, ...rest }: NewCandidate,
  folder: string,
  places: ChatTarget[],
): Candidate {
  const { store } = library;
  const { name, trigger, checks } = rest;
  const [base, hash] = [recordOf(library, name)?.hash ?? null, saveVersion(library, bundle)];
  const values = { id: newId(), ...rest, ...originOf(rest), folder, base, hash, at: store.clock.now() };
  const added = store.db
    .insert(skillCandidates)
    .values({ ...values, state: 'staged' })
    .returning()
    .get();
  // An upgrade of Steward must not spend money by itself.
  const tried = library.settings.trials.automatic && added.author !== 'bundled' && !added.evidence;
  const row = tried ? queueTrial(library, added) : added;
  addEvent(library, { action: 'staged', name, hash, previous: base, by, trigger, checks: summarizeChecks(checks) });
  sendCard(library, row, places, reader);
  return row;
}

/** The gateway stages the candidate and posts its card. The returned row is only a placeholder. */
function forwardToGateway(library: Library, candidate: NewCandidate, places: ChatTarget[]): Candidate {
  const { bundle, reader: _, ...staged } = candidate;
  const files = bundle.map(({ bytes, ...file }) => ({ ...file, base64: bytes.toString('base64') }));
  const id = newId();
  library.copy?.forward({ kind: 'stage', staged: { ...staged, id }, files, places });
  const base = recordOf(library, staged.name)?.hash ?? null;
  const blank = { source: null, merges: null, client: null, audience: null, evidence: null, warned: false, folder: '' };
  return { ...blank, ...staged, id, base, hash: hashOf(bundle), state: 'staged', at: library.store.clock.now() };
}

/** Replaces any open candidate of the same name and origin. Staging the same files again changes nothing. */
export function stage(library: Library, staged: NewCandidate, places: ChatTarget[]): Candidate {
  const { store } = library;
  const { name, bundle, by } = staged;
  if (!SAFE_NAME.test(name))
    throw new UserError(`"${name}" cannot be a skill's name. Use lowercase letters, digits and hyphens.`);
  parseBundle(bundle, name);
  if (library.copy) return forwardToGateway(library, staged, places);
  reconcile(library);
  const base = recordOf(library, name)?.hash ?? null;
  const earlier = openCandidates(library).filter(
    (one) => one.name === name && replaces(library, originOf(staged), one),
  );
  const same = (one: Candidate) =>
    one.hash === hashOf(bundle) &&
    one.base === base &&
    JSON.stringify(one.merges) === JSON.stringify(staged.merges ?? null);
  const identical = earlier.find((one) => same(one) && fs.existsSync(stagedFolder(library, one)));
  if (identical) return identical;

  const incoming = writeTempFolder(library.folder, bundle);
  const candidate = store.commit(() => {
    for (const old of earlier) dismissCandidate(library, old, 'revised', by);
    const folder = moveInto(incoming, path.join(library.folder, 'staging'), datedName(library, name, 'staged'));
    return addCandidate(library, staged, folder, places);
  });
  writeAuditLog(library);
  return candidate;
}
