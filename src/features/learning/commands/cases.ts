// `/skills cases` and `/skills test`.

import { privateOwner } from '../../../core/chat/audience.ts';
import { messageOf, UserError } from '../../../core/util/errors.ts';
import { newId } from '../../../core/util/ids.ts';
import { clip, escapeMarkdown } from '../../../core/util/text.ts';
import {
  baseOf,
  bullets,
  findCandidate,
  hasClientLibrary,
  liveFolder,
  locate,
  marksOf,
  named,
  readBundle,
  reconcile,
  recordOf,
  requireWritable,
  type SkillsContext,
  type Subcommand,
  versionOf,
  visibleSkills,
} from '../../skills/index.ts';
import { EvalRunner, Unchecked } from '../trials/eval-runner.ts';
import { trialMessages } from '../trials/messages.ts';
import { ownSubjects, type Subjects, shippedSubjects, type Version } from '../trials/scratch.ts';

const messagesOf = ({ client }: SkillsContext) => trialMessages[client.settings.language];

/** `written` is the name of a live skill, or else a candidate's name or id. */
function versionsOf(context: SkillsContext, written: string): { version: Version; live: Version['bundle'] } {
  const isLive =
    named(visibleSkills(context), written) || context.libraries.some((one) => recordOf(one, written)?.hash);
  const staged = isLive ? undefined : findCandidate(context, written);
  if (staged) {
    const { library, candidate } = staged;
    const version = { name: candidate.name, bundle: versionOf(library, candidate.hash) };
    return { version, live: baseOf(library, candidate).bundle };
  }
  const { library, name } = locate(context, written);
  return { version: { name, bundle: readBundle(liveFolder(library, name)) }, live: [] };
}

/** The skill's own cases, and those of this client that may be read where the command was given. */
export function visibleCases(context: SkillsContext, written: string): Subjects & { version: Version } {
  const { client, places } = context;
  const { version, live } = versionsOf(context, written);
  const sources = [
    shippedSubjects(client, live, version.bundle),
    ...(hasClientLibrary(context) ? [ownSubjects(client, version.name)] : []),
  ];
  const subjects = sources
    .flatMap((source) => source.subjects)
    .filter(({ scope }) => [undefined, places[0]?.channel].includes(privateOwner(scope.audience)));
  return { version, subjects, broken: sources.flatMap(({ broken }) => broken) };
}

const brokenLines = (context: SkillsContext, { broken }: Subjects): string[] =>
  broken.map(
    ({ file, reason }) =>
      `${escapeMarkdown(file)} ${messagesOf(context).cannotRead(escapeMarkdown(clip(reason, 300)))}`,
  );

export const cases: Subcommand = (context, written) => {
  const messages = messagesOf(context);
  const found = visibleCases(context, written);
  const lines = found.subjects.map(({ file, shipped, case: { request, regression } }) => {
    const marks = marksOf([shipped && messages.marks.shipped, regression && messages.marks.regression]);
    return `${escapeMarkdown(file)}${marks}: ${escapeMarkdown(clip(request, 100))}`;
  });
  const name = escapeMarkdown(found.version.name);
  const heading = lines.length ? messages.casesOf(name, lines.length) : messages.noCasesOf(name);
  return `${heading}\n\n${bullets([...lines, ...brokenLines(context, found)])}`.trim();
};

/** Passes only if the skill has cases and every one of them was checked and passed. */
export async function testSkill(context: SkillsContext, written: string): Promise<{ passed: boolean; report: string }> {
  const messages = messagesOf(context);
  const { client, key = newId() } = context;
  requireWritable(context, client.library);
  // In CI the home is new, so the ledger does not know the skill yet.
  for (const library of context.libraries) reconcile(library);
  const found = visibleCases(context, written);
  const { version, subjects, broken } = found;
  if (subjects.length + broken.length === 0) throw new UserError(messages.noCasesOf(escapeMarkdown(version.name)));
  const budgetUsd = client.settings.trials.budget_usd;
  const evalRunner = new EvalRunner({ job: key, budgetUsd, contextFor: () => context });
  const lines: string[] = [];
  let passes = 0;
  for (const subject of subjects) {
    try {
      const attempt = await evalRunner.attempt(subject, version, true);
      const faults = await evalRunner.grade(subject, attempt);
      const unrecorded = attempt.calls.filter(({ from }) => from === 'nowhere').length;
      const notes = [
        ...faults.map((why) => escapeMarkdown(clip(why, 300))),
        unrecorded > 0 && messages.unrecorded(unrecorded),
      ];
      const note = notes.filter(Boolean).join('; ');
      const verdict = faults.length ? messages.failed : messages.passed;
      lines.push(`${verdict} ${escapeMarkdown(subject.file)}${note && `: ${note}`}`);
      if (faults.length === 0) passes++;
    } catch (error) {
      const why =
        error instanceof Unchecked ? messages.because[error.why] : escapeMarkdown(clip(messageOf(error), 300));
      lines.push(`${escapeMarkdown(subject.file)}: ${messages.unchecked(1, why)}`);
    }
  }
  const all = subjects.length + broken.length;
  const report = `${bullets([...lines, ...brokenLines(context, found)])}\n\n${messages.tested(passes, all, evalRunner.spent)}`;
  return { passed: passes === all, report };
}

export const test: Subcommand = async (context, written) => (await testSkill(context, written)).report;
