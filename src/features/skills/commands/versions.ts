import type { Library } from '../../../core/clients/client.ts';
import { instantOf } from '../../../core/search/dates.ts';
import { findSeen, firstTime } from '../../../core/store/state.ts';
import { DAY, localTime, MINUTE } from '../../../core/util/clock.ts';
import { UserError } from '../../../core/util/errors.ts';
import { clip, fenced, firstWord, literal } from '../../../core/util/text.ts';
import { findOverlaps } from '../../learning/curator.ts';
import { versionsOf } from '../audit-log.ts';
import { hashOf, shortHash, textOf } from '../bundle.ts';
import { bundleDiff, describeCandidate } from '../card.ts';
import { allRecords, liveAt, versionOf } from '../ledger.ts';
import { archive, liveVersions, pin, restore, rollback } from '../lifecycle.ts';
import { ageSkills } from '../maintenance.ts';
import { drift } from '../reconcile.ts';
import {
  bullets,
  type Desk,
  findCandidate,
  locate,
  reasonFor,
  requireSay,
  type Subcommand,
  visibleEvents,
  wordsOf,
} from './context.ts';

const LONGEST_HISTORY = 30;
const LONGEST_DIFF = 12_000;

const tokens = (args: string): string[] => args.split(/\s+/).filter(Boolean);
const labelOf = (desk: Desk, library: Library, name: string) =>
  `**${literal(name)}**${library.parent ? ` (${wordsOf(desk).marks.own})` : ''}`;

const history: Subcommand = (desk, name) => {
  const events = desk.libraries.flatMap((library) =>
    visibleEvents(desk, library, name || undefined).map((event) => ({ library, event })),
  );
  const lines = events
    .sort((a, b) => b.event.at - a.event.at)
    .slice(0, name ? undefined : LONGEST_HISTORY)
    .map(({ library, event }) => {
      const details = [event.action, versionsOf(event), event.by, event.trigger, event.why].filter(Boolean).join(' · ');
      return `${localTime(event.at, library.settings.timezone)} ${labelOf(desk, library, event.name)} ${literal(details)}`;
    });
  return bullets(lines) || wordsOf(desk).noHistory;
};

/** A candidate against what is live; two versions; one against the live one; or else the latest change. */
const diff: Subcommand = (desk, args) => {
  const words = wordsOf(desk);
  const [written = '', from, to] = tokens(args);
  const shown = (text: string) => {
    if (desk.places.length && text.length > LONGEST_DIFF)
      return `${fenced(clip(text, LONGEST_DIFF), 'diff')}\n\n${words.cut}`;
    return text ? fenced(text, 'diff') : words.noDifference;
  };
  const staged = from ? undefined : findCandidate(desk, written);
  if (staged) return shown(describeCandidate(staged.library, staged.candidate).diff);
  const { library, name } = locate(desk, written);
  const [latest] = liveVersions(library, name);
  const version = (start: string) => {
    const hash = visibleEvents(desk, library, name).find((event) => event.hash?.startsWith(start))?.hash;
    if (!hash) throw new UserError(words.noSuchVersion(literal(name)));
    return hash;
  };
  const [before, after] = [from ? version(from) : latest?.previous, to ? version(to) : latest?.hash];
  return shown(bundleDiff(versionOf(library, before ?? null), versionOf(library, after ?? null)));
};

/** A bare day means its end. */
function momentOf(desk: Desk, written: string, timezone: string): number {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d))?$/.exec(written) ?? [];
  const wall = Date.parse(`${day}T${time ?? '00:00'}:00Z`);
  if (Number.isNaN(wall) || !new Date(wall).toISOString().startsWith(day ?? ''))
    throw new UserError(wordsOf(desk).badDate);
  return instantOf(wall + (time ? MINUTE : DAY), timezone) - 1;
}

const at: Subcommand = (desk, args) => {
  const [date = '', wanted] = tokens(args);
  const live = desk.libraries.flatMap((library) =>
    liveAt(library, momentOf(desk, date, library.settings.timezone)).map((event) => ({ library, ...event })),
  );
  const one = live.find(({ name }) => name === wanted);
  if (wanted)
    return one ? fenced(textOf(versionOf(one.library, one.hash)).trimEnd(), 'markdown') : wordsOf(desk).noHistory;
  return (
    bullets(live.map(({ library, name, hash }) => `${labelOf(desk, library, name)} ${shortHash(hash ?? '')}`)) ||
    wordsOf(desk).noHistory
  );
};

/** It only reads, and fails if any file differs, so that a script can act on it. */
const verify: Subcommand = (desk) => {
  const words = wordsOf(desk);
  const faults = desk.libraries.flatMap((library) =>
    drift(library, true)
      .filter(({ approved, found }) => found.length === 0 || hashOf(found) !== approved)
      .map(({ name, approved, found, problem }) => {
        const how = words.drift[approved ? (found.length ? 'edited' : 'removed') : 'added'];
        return `${labelOf(desk, library, name)} ${problem ? literal(problem) : how}`;
      }),
  );
  if (faults.length) throw new UserError(`${bullets(faults)}\n\n${words.driftNote}`);
  return words.verified(desk.libraries.flatMap(allRecords).filter(({ hash }) => hash).length);
};

const changing =
  (act: (desk: Desk, library: Library, name: string, rest: string) => unknown, live = true): Subcommand =>
  (desk, args) => {
    const [written = ''] = tokens(args);
    const { library, name } = locate(desk, written, live);
    requireSay(desk, library);
    const reply = act(desk, library, name, firstWord(args)[1]);
    return typeof reply === 'string' ? reply : wordsOf(desk).done;
  };

const curate: Subcommand = async (desk) => {
  const words = wordsOf(desk).curated;
  const findings: string[] = [];
  for (const library of desk.libraries.filter(({ copy }) => !copy)) {
    const stale = ageSkills(library, desk.places);
    findings.push(
      ...(stale.length ? [words.stale(literal(stale.join(', ')))] : []),
      ...(await findOverlaps(desk, library, desk.places)),
    );
  }
  return findings.length ? `${words.heading}\n${bullets(findings)}` : words.clean;
};

export const versionCommands: Record<string, Subcommand> = {
  history,
  diff,
  at,
  verify,
  curate,
  rollback: changing((desk, library, name, rest) => {
    const [first, after] = firstWord(rest);
    const [version, why] = /^[0-9a-f]{4,64}$/.test(first) ? [first, after] : [undefined, rest];
    // Run again after a crash, it would go back one version more.
    const key = desk.key && `rollback:${desk.key}`;
    if (key && findSeen(library.store, key)) return undefined;
    const once = () => key && firstTime(library.store, key);
    const hash = rollback(library, name, version, desk.by, reasonFor(desk, library, why), once);
    return wordsOf(desk).rolledBack(literal(name), shortHash(hash));
  }),
  archive: changing((desk, library, name, why) => archive(library, name, desk.by.id, reasonFor(desk, library, why))),
  restore: changing(({ by }, library, name) => restore(library, name, by), false),
  pin: changing(({ by }, library, name) => pin(library, name, true, by)),
  unpin: changing(({ by }, library, name) => pin(library, name, false, by)),
};
