// What a person does to a library. The caller has checked their role; the agent's tools import none of this.
import { UserError } from '../base/errors.ts';
import type { Place, Sender } from '../base/events.ts';
import { clip, literal } from '../base/text.ts';
import { skillWording } from '../base/wording/skills.ts';
import type { Library } from '../clients/client.ts';
import { writeAuditLog } from './audit-log.ts';
import { type Bundle, hashOf, parseBundle, readBundle } from './bundle.ts';
import { type Candidate, closeCard } from './card.ts';
import { failedGates } from './gates.ts';
import { addEvent, CHANGES, eventsOf, type NewEvent, recordOf, type SkillEvent, updateRecord } from './ledger.ts';
import { changeLive } from './moves.ts';
import { checksInBrief, setAside, stage, stagedFolder, updateCandidate } from './staging.ts';

const wordsOf = ({ settings }: Library) => skillWording[settings.language];
const decidedBy = (library: Library, { name, id }: Sender) =>
  wordsOf(library).decidedBy(`${literal(clip(name, 60))} (${id})`);

/** Stages other text in a candidate's place. Gates that a person's own text fails are warnings. */
export function restage(
  library: Library,
  candidate: Candidate,
  bundle: Bundle,
  by: Sender,
  places: Place[],
  byHand: boolean,
): Candidate {
  const { name, trigger, source, client } = candidate;
  const changed = hashOf(bundle) !== candidate.hash;
  const leaks = changed && candidate.checks.leaks ? 'unchecked' : candidate.checks.leaks;
  const checks = { ...candidate.checks, leaks, gates: failedGates(parseBundle(bundle, name)) };
  // A merge holds only for the versions that were merged.
  const merged = Object.entries(candidate.merges ?? {}).filter(
    ([other, hash]) => recordOf(library, other)?.hash === hash,
  );
  const merges = merged.length ? Object.fromEntries(merged) : null;
  const author = changed && byHand ? 'person' : candidate.author;
  return stage(library, { name, bundle, author, trigger, checks, source, merges, client, by: by.id }, places);
}

/** Makes live exactly what the card showed. If anything has changed since, it posts a new card instead and says so. */
export function promote(library: Library, candidate: Candidate, by: Sender, places: Place[], why?: string): void {
  const words = wordsOf(library);
  const { name, hash, author, source, trigger } = candidate;
  const onDisk = readBundle(stagedFolder(library, candidate));
  if (onDisk.length === 0) throw new UserError(words.gone);
  const expected = Object.entries({ ...candidate.merges, [name]: candidate.base });
  if (
    hashOf(onDisk) !== hash ||
    expected.some(([one, version]) => (recordOf(library, one)?.hash ?? null) !== version)
  ) {
    restage(library, candidate, onDisk, by, places, true);
    throw new UserError(words.changed);
  }
  const others = Object.keys(candidate.merges ?? {});
  // The agent's revision of a person's skill is still that person's skill, which the curator leaves alone.
  const owner = author === 'agent' && candidate.base ? recordOf(library, name)?.author : author;
  const events: NewEvent[] = [
    {
      action: 'promoted',
      name,
      hash,
      author: owner,
      source,
      trigger,
      checks: checksInBrief(candidate.checks),
      by: by.id,
      why,
      others,
    },
    ...others.map((other) => ({ action: 'archived', name: other, by: by.id, why: `merged into ${name}` }) as const),
  ];
  changeLive(library, events, candidate.folder, () => {
    updateCandidate(library, candidate, { state: 'promoted' });
    closeCard(library, candidate, 'promoted', decidedBy(library, by));
  });
}

export function reject(library: Library, candidate: Candidate, by: Sender, why?: string): void {
  setAside(library, candidate, 'rejected', by.id, why, decidedBy(library, by));
  writeAuditLog(library);
}

/** It stays in staging, and nobody is reminded. With no person, nobody answered in time. */
export function defer(library: Library, candidate: Candidate, by?: Sender): void {
  library.store.commit(() => {
    updateCandidate(library, candidate, { state: 'deferred' });
    addEvent(library, {
      action: 'deferred',
      name: candidate.name,
      hash: candidate.hash,
      by: by?.id ?? 'curator',
      why: by ? undefined : 'no answer in time',
    });
    closeCard(library, candidate, 'deferred', by ? decidedBy(library, by) : wordsOf(library).unanswered);
  });
  writeAuditLog(library);
}

/** The events that made a version of this skill live, the latest first. */
export const liveVersions = (library: Library, name: string): SkillEvent[] =>
  eventsOf(library, name).filter(({ action, hash }) => CHANGES.includes(action) && hash);

const again = (
  action: 'rolled-back' | 'restored',
  { name, hash, author, source }: SkillEvent,
  by: Sender,
  why?: string,
): NewEvent => ({
  action,
  name,
  hash,
  author,
  source,
  by: by.id,
  why,
});

/** To the named version, or else the one before the live one first went live. Undoing a merge restores its other half. */
export function rollback(
  library: Library,
  name: string,
  version: string | undefined,
  by: Sender,
  why?: string,
): string {
  const words = wordsOf(library);
  const versions = liveVersions(library, name);
  const live = recordOf(library, name)?.hash;
  const arrival = versions.find(
    ({ hash, action }) => hash === live && action !== 'rolled-back' && action !== 'restored',
  );
  const target = versions.find(({ hash }) => (version ? hash?.startsWith(version) : hash === arrival?.previous));
  if (!target?.hash) throw new UserError(version ? words.noSuchVersion(literal(name)) : words.noEarlier(literal(name)));
  if (target.hash === live) throw new UserError(words.alreadyLive(`${literal(name)} ${version}`));
  const merged = (arrival?.others ?? [])
    .filter((other) => !recordOf(library, other)?.hash)
    .flatMap((other) => liveVersions(library, other).slice(0, 1));
  changeLive(library, [
    again('rolled-back', target, by, why),
    ...merged.map((event) => again('restored', event, by, 'merge undone')),
  ]);
  return target.hash;
}

export function restore(library: Library, name: string, by: Sender): void {
  const [last] = liveVersions(library, name);
  if (recordOf(library, name)?.hash) throw new UserError(wordsOf(library).alreadyLive(literal(name)));
  if (!last) throw new UserError(wordsOf(library).noSuchSkill(literal(name)));
  changeLive(library, [again('restored', last, by)]);
}

export function archive(library: Library, name: string, by: string, why?: string): void {
  if (!recordOf(library, name)?.hash) throw new UserError(wordsOf(library).noSuchSkill(literal(name)));
  changeLive(library, [{ action: 'archived', name, by, why }]);
}

export function pin(library: Library, name: string, pinned: boolean, by: Sender): void {
  library.store.commit(() => {
    updateRecord(library, name, { pinned, stale: false, touchedAt: library.store.clock.now() });
    addEvent(library, { action: pinned ? 'pinned' : 'unpinned', name, by: by.id });
  });
  writeAuditLog(library);
}
