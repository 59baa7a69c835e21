// `/skills cases` and `/skills test`.
import { privateOwner } from '../../../core/chat/audience.ts';
import { messageOf, UserError } from '../../../core/util/errors.ts';
import { newId } from '../../../core/util/ids.ts';
import { clip, literal } from '../../../core/util/text.ts';
import { readBundle } from '../../skills/bundle.ts';
import { baseOf } from '../../skills/card.ts';
import {
  bullets,
  type Desk,
  findCandidate,
  locate,
  requireSay,
  type Subcommand,
  visibleSkills,
} from '../../skills/commands/context.ts';
import { liveFolder, recordOf, versionOf } from '../../skills/ledger.ts';
import { named } from '../../skills/library.ts';
import { reconcile } from '../../skills/reconcile.ts';
import { Lab, Unchecked } from '../trials/eval-runner.ts';
import { trialWording } from '../trials/messages.ts';
import type { Version } from '../trials/scratch.ts';
import { ownSubjects, type Subjects, shippedSubjects } from '../trials/subjects.ts';

const wordsOf = ({ client }: Desk) => trialWording[client.settings.language];

/** A name is the live skill, if there is one. An id is a candidate. */
function versionsOf(desk: Desk, written: string): { version: Version; live: Version['bundle'] } {
  const isLive = named(visibleSkills(desk), written) || desk.libraries.some((one) => recordOf(one, written)?.hash);
  const staged = isLive ? undefined : findCandidate(desk, written);
  if (staged) {
    const { library, candidate } = staged;
    const version = { name: candidate.name, bundle: versionOf(library, candidate.hash) };
    return { version, live: baseOf(library, candidate).bundle };
  }
  const { library, name } = locate(desk, written);
  return { version: { name, bundle: readBundle(liveFolder(library, name)) }, live: [] };
}

/** The skill's own cases, and those of this client that may be read where the command was given. */
export function casesAt(desk: Desk, written: string): Subjects & { version: Version } {
  const { client, libraries, places } = desk;
  const { version, live } = versionsOf(desk, written);
  const sources = [
    shippedSubjects(client, live, version.bundle),
    ...(libraries.some(({ parent }) => parent) ? [ownSubjects(client, version.name)] : []),
  ];
  const subjects = sources
    .flatMap((source) => source.subjects)
    .filter(({ scope }) => [undefined, places[0]?.channel].includes(privateOwner(scope.audience)));
  return { version, subjects, broken: sources.flatMap(({ broken }) => broken) };
}

const brokenLines = (desk: Desk, { broken }: Subjects): string[] =>
  broken.map(({ file, reason }) => `${literal(file)} ${wordsOf(desk).cannotRead(literal(clip(reason, 300)))}`);

export const cases: Subcommand = (desk, written) => {
  const words = wordsOf(desk);
  const found = casesAt(desk, written);
  const lines = found.subjects.map(({ file, shipped, case: { request, regression } }) => {
    const marks = [shipped && words.marks.shipped, regression && words.marks.regression].filter(Boolean).join(', ');
    return `${literal(file)}${marks && ` (${marks})`}: ${literal(clip(request, 100))}`;
  });
  const name = literal(found.version.name);
  const heading = lines.length ? words.casesOf(name, lines.length) : words.noCasesOf(name);
  return `${heading}\n\n${bullets([...lines, ...brokenLines(desk, found)])}`.trim();
};

/** It passes only if there are cases and every one was checked. */
export async function testSkill(desk: Desk, written: string): Promise<{ passed: boolean; report: string }> {
  const words = wordsOf(desk);
  const { client, key = newId() } = desk;
  requireSay(desk, client.library);
  // In CI the home is fresh, and no ledger knows the skill yet.
  for (const library of desk.libraries) reconcile(library);
  const found = casesAt(desk, written);
  const { version, subjects, broken } = found;
  if (subjects.length + broken.length === 0) throw new UserError(words.noCasesOf(literal(version.name)));
  const lab = new Lab({ job: key, budgetUsd: client.settings.trials.budget_usd, kitFor: () => desk });
  const lines: string[] = [];
  let passes = 0;
  for (const subject of subjects) {
    try {
      const attempt = await lab.attempt(subject, version, true);
      const faults = await lab.grade(subject, attempt);
      const unrecorded = attempt.calls.filter(({ from }) => from === 'nowhere').length;
      const notes = [...faults.map((why) => literal(clip(why, 300))), unrecorded > 0 && words.unrecorded(unrecorded)];
      const said = notes.filter(Boolean).join('; ');
      lines.push(`${faults.length ? words.failed : words.passed} ${literal(subject.file)}${said && `: ${said}`}`);
      if (faults.length === 0) passes++;
    } catch (error) {
      const why = error instanceof Unchecked ? words.because[error.why] : literal(clip(messageOf(error), 300));
      lines.push(`${literal(subject.file)}: ${words.unchecked(1, why)}`);
    }
  }
  const all = subjects.length + broken.length;
  const report = `${bullets([...lines, ...brokenLines(desk, found)])}\n\n${words.tested(passes, all, lab.spent)}`;
  return { passed: passes === all, report };
}

export const test: Subcommand = async (desk, written) => (await testSkill(desk, written)).report;
