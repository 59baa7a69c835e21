import { isOperator } from '../../../core/clients/roles.ts';
import { setTimer } from '../../../core/store/timers.ts';
import { UserError } from '../../../core/util/errors.ts';
import { shortId, TERMINAL } from '../../../core/util/ids.ts';
import { holdsSecret } from '../../../core/util/secrets.ts';
import { clip, escapeMarkdown, firstWord } from '../../../core/util/text.ts';
import { memoryMessages, nextNight } from '../../memory/index.ts';
import { type Bundle, parseBundle, textOf, withText } from '../bundle.ts';
import { describeCandidate, evidenceFor, sendCard } from '../card.ts';
import { parseSkill, writeSkill } from '../format.ts';
import { sectionsOf } from '../gates.ts';
import { versionOf } from '../ledger.ts';
import { defer, promote, reject, renew, restage, stagedFiles } from '../lifecycle.ts';
import { skillMessages } from '../messages.ts';
import { rewrite } from '../rewrite.ts';
import { askForTrial, openCandidates } from '../staging.ts';
import { adoptStrays } from '../sweep.ts';
import {
  allCandidates,
  bullets,
  findCandidate,
  type Located,
  leaksInto,
  messagesOf,
  reasonFor,
  requireSay,
  type SkillsContext,
  type Subcommand,
  visibleEvents,
} from './context.ts';

/** Posts the card here, or returns it as text where there are no buttons. */
export function present(
  { by, places, client, libraries }: SkillsContext,
  { library, candidate }: Located,
): string | undefined {
  const renewed = renew(library, candidate, by, places);
  const reader = libraries.some(({ parent }) => parent) ? { client, channel: TERMINAL } : undefined;
  if (places.length === 0) {
    const { text } = describeCandidate(library, renewed ?? candidate, true, reader);
    const waiting = evidenceFor(library, renewed ?? candidate)?.state === 'waiting';
    return waiting ? `${text}\n\n${skillMessages[library.settings.language].trial.needsBot}` : text;
  }
  if (!renewed) library.store.commit(() => sendCard(library, candidate, places, client));
  return undefined;
}

/** Text with a header or a skill's sections is the new skill. Anything else is an instruction. */
async function editedBundle(
  context: SkillsContext,
  { library, candidate }: Located,
  written: string,
): Promise<{ bundle: Bundle; byHand: boolean }> {
  const bundle = stagedFiles(library, candidate);
  const current = parseBundle(bundle, candidate.name);
  const text = written.trim().replace(/^```\w*\n([\s\S]*)\n```$/, '$1');
  if (text.startsWith('---')) {
    const given = parseSkill(text, candidate.name);
    return {
      bundle: withText(
        bundle,
        writeSkill({ ...given, name: current.name }, text, { audience: current.metadata.audience }),
      ),
      byHand: true,
    };
  }
  const byHand = Object.keys(sectionsOf(text)).length >= 2;
  const revised = byHand ? { ...current, body: text } : await rewrite(context, current, text, {});
  if (!revised) throw new UserError(messagesOf(context).editFailed);
  return { bundle: withText(bundle, writeSkill(revised, textOf(bundle))), byHand };
}

async function edit(context: SkillsContext, located: Located, written: string): Promise<string | undefined> {
  const { by, places } = context;
  const { library, candidate } = located;
  const words = messagesOf(context);
  if (!written.trim()) throw new UserError(words.askEdit);
  if (holdsSecret(written)) throw new UserError(memoryMessages[library.settings.language].secret);
  const { bundle, byHand } = await editedBundle(context, located, written);
  const before = textOf(versionOf(library, candidate.hash));
  const added = textOf(bundle)
    .split('\n')
    .filter((line) => !before.includes(line))
    .join('\n');
  if (leaksInto(context, library, added)) throw new UserError(words.editLeaks);
  // Someone may have decided while the model was writing.
  if (!findCandidate(context, candidate.id)) throw new UserError(words.settled);
  const next = restage(library, candidate, bundle, by, places, byHand);
  if (next.id === candidate.id) return words.noDifference;
  return places.length ? undefined : present(context, { library, candidate: next });
}

const trialWords = ({ library }: Located) => skillMessages[library.settings.language].trial;

/** Returns the losses that stand in its way. */
function tryToPromote(context: SkillsContext, { library, candidate }: Located, why: string, anyway: boolean): number {
  const { client, by, places } = context;
  const lost = promote(library, candidate, by, places, reasonFor(context, library, why), anyway);
  if (!lost) client.commit(() => setTimer(client, 'curate', '', nextNight(client)));
  return lost;
}

function trial(context: SkillsContext, located: Located): string {
  const { library } = located;
  const candidate = renew(library, located.candidate, context.by, context.places) ?? located.candidate;
  if (evidenceFor(library, candidate)?.state !== 'waiting') library.store.commit(() => askForTrial(library, candidate));
  const { queued, needsBot } = trialWords(located);
  return context.places.length ? queued(shortId(candidate)) : `${queued(shortId(candidate))} ${needsBot}`;
}

const VERDICTS = {
  promote(context: SkillsContext, located: Located, rest: string) {
    const [word, why] = firstWord(rest);
    const lost =
      word === 'anyway' ? tryToPromote(context, located, why, true) : tryToPromote(context, located, rest, false);
    return lost ? trialWords(located).secondCommand(lost, shortId(located.candidate)) : undefined;
  },
  reject: (context: SkillsContext, { library, candidate }: Located, why: string) =>
    reject(library, candidate, context.by, reasonFor(context, library, why)),
  defer: ({ by }: SkillsContext, { library, candidate }: Located) => defer(library, candidate, by),
};

/** A press on a card, whose subject is `verdict:id`. */
export async function pressCard(context: SkillsContext, subject: string, input = ''): Promise<string | undefined> {
  const [verdict = '', id = ''] = subject.split(':');
  const holder = context.libraries.find((library) => openCandidates(library).some((one) => one.id === id));
  if (!holder) return messagesOf(context).settled;
  requireSay(context, holder);
  const located = findCandidate(context, id);
  if (!located) return messagesOf(context).noSuchCandidate(shortId({ id }));
  if (verdict === 'reopen') return present(context, located);
  if (verdict === 'edit') return edit(context, located, input);
  if (verdict === 'reject' || verdict === 'defer') VERDICTS[verdict](context, located, '');
  if (verdict !== 'promote' && verdict !== 'overrule') return undefined;
  const lost = tryToPromote(context, located, '', verdict === 'overrule');
  return lost ? trialWords(located).secondPress(lost) : undefined;
}

/** By its name alone, a person could promote a candidate that took the place of the one that they read. */
function requireSameCard(context: SkillsContext, { library, candidate }: Located): void {
  const events = visibleEvents(context, library, candidate.name);
  const before = events[events.findIndex(({ action }) => action === 'staged') + 1];
  if (before?.action === 'revised' && before.by !== context.by.id)
    throw new UserError(messagesOf(context).replacedSince(shortId(candidate)));
}

const onCandidate =
  (act: (context: SkillsContext, located: Located, rest: string) => unknown): Subcommand =>
  async (context, args) => {
    const [id, rest] = firstWord(args);
    const located = findCandidate(context, id);
    if (!located) throw new UserError(messagesOf(context).noSuchCandidate(escapeMarkdown(id || '…')));
    requireSay(context, located.library);
    if (act === VERDICTS.promote && !located.candidate.id.startsWith(id)) requireSameCard(context, located);
    const reply = await act(context, located, rest);
    return typeof reply === 'string' ? reply : messagesOf(context).done;
  };

const staged: Subcommand = (context) => {
  const words = messagesOf(context);
  const lines = allCandidates(context).map(({ library, candidate }) => {
    const { description } = parseBundle(versionOf(library, candidate.hash), candidate.name);
    const marks = [library.parent && words.marks.own, candidate.state === 'deferred' && words.state.deferred]
      .filter(Boolean)
      .join(', ');
    return `\`${shortId(candidate)}\` **${escapeMarkdown(candidate.name)}**${marks && ` (${marks})`}: ${escapeMarkdown(clip(description, 140))}`;
  });
  const broken = context.libraries
    .filter(({ parent }) => parent || isOperator(context.client, context.by.id))
    .flatMap((library) => adoptStrays(library, []))
    .map(({ path, reason }) => `${escapeMarkdown(path)}: ${escapeMarkdown(reason)}`);
  const waiting = lines.length ? `${bullets(lines)}\n\n${words.comeBack('ID')}` : words.nothingStaged;
  return broken.length ? `${waiting}\n\n${words.broken}\n${bullets(broken)}` : waiting;
};

export const candidateCommands: Record<string, Subcommand> = {
  staged,
  edit: onCandidate(edit),
  trial: onCandidate(trial),
  promote: onCandidate(VERDICTS.promote),
  reject: onCandidate(VERDICTS.reject),
  defer: onCandidate(VERDICTS.defer),
};
