import { isOperator } from '../../../core/clients/roles.ts';
import { setTimer } from '../../../core/store/timers.ts';
import { UserError } from '../../../core/util/errors.ts';
import { shortId, TERMINAL } from '../../../core/util/ids.ts';
import { holdsSecret } from '../../../core/util/secrets.ts';
import { clip, firstWord, literal } from '../../../core/util/text.ts';
import { checkpoint } from '../../learning/checkpoint.ts';
import { trialWording } from '../../learning/trials/messages.ts';
import { nextNight } from '../../memory/journal.ts';
import { memoryWording } from '../../memory/messages.ts';
import { type Bundle, parseBundle, textOf, withText } from '../bundle.ts';
import { describeCandidate, evidenceFor, sendCard } from '../card.ts';
import { parseSkill, writeSkill } from '../format.ts';
import { sectionsOf } from '../gates.ts';
import { versionOf } from '../ledger.ts';
import { defer, promote, reject, renew, restage, stagedFiles } from '../lifecycle.ts';
import { rewrite } from '../rewrite.ts';
import { askForTrial, openCandidates } from '../staging.ts';
import { adoptStrays } from '../sweep.ts';
import {
  allCandidates,
  bullets,
  type Desk,
  findCandidate,
  type Located,
  leaksInto,
  reasonFor,
  requireSay,
  type Subcommand,
  visibleEvents,
  wordsOf,
} from './context.ts';

/** Posts the card here, or returns it as text where there are no buttons. */
export function present({ by, places, client, libraries }: Desk, { library, candidate }: Located): string | undefined {
  const renewed = renew(library, candidate, by, places);
  const reader = libraries.some(({ parent }) => parent) ? { client, channel: TERMINAL } : undefined;
  if (places.length === 0) {
    const { text } = describeCandidate(library, renewed ?? candidate, true, reader);
    const waiting = evidenceFor(library, renewed ?? candidate)?.state === 'waiting';
    return waiting ? `${text}\n\n${trialWording[library.settings.language].needsBot}` : text;
  }
  if (!renewed) library.store.commit(() => sendCard(library, candidate, places, client));
  return undefined;
}

/** Text with a header or a skill's sections is the new skill. Anything else is an instruction. */
async function editedBundle(
  desk: Desk,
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
  const revised = byHand ? { ...current, body: text } : await rewrite(desk, current, text, {});
  if (!revised) throw new UserError(wordsOf(desk).editFailed);
  return { bundle: withText(bundle, writeSkill(revised, textOf(bundle))), byHand };
}

async function edit(desk: Desk, located: Located, written: string): Promise<string | undefined> {
  const { by, places } = desk;
  const { library, candidate } = located;
  const words = wordsOf(desk);
  if (!written.trim()) throw new UserError(words.askEdit);
  if (holdsSecret(written)) throw new UserError(memoryWording[library.settings.language].secret);
  const { bundle, byHand } = await editedBundle(desk, located, written);
  const before = textOf(versionOf(library, candidate.hash));
  const added = textOf(bundle)
    .split('\n')
    .filter((line) => !before.includes(line))
    .join('\n');
  if (leaksInto(desk, library, added)) throw new UserError(words.editLeaks);
  // Someone may have decided while the model was writing.
  if (!findCandidate(desk, candidate.id)) throw new UserError(words.settled);
  const next = restage(library, candidate, bundle, by, places, byHand);
  if (next.id === candidate.id) return words.noDifference;
  return places.length ? undefined : present(desk, { library, candidate: next });
}

const trialWords = ({ library }: Located) => trialWording[library.settings.language];

/** Returns the losses that stand in its way. */
function tryToPromote(desk: Desk, { library, candidate }: Located, why: string, anyway: boolean): number {
  const { client, by, places } = desk;
  const lost = promote(library, candidate, by, places, reasonFor(desk, library, why), anyway);
  if (!lost) client.commit(() => setTimer(client, 'curate', '', nextNight(client)));
  return lost;
}

function trial(desk: Desk, located: Located): string {
  const { library } = located;
  const candidate = renew(library, located.candidate, desk.by, desk.places) ?? located.candidate;
  if (evidenceFor(library, candidate)?.state !== 'waiting') library.store.commit(() => askForTrial(library, candidate));
  const { queued, needsBot } = trialWords(located);
  return desk.places.length ? queued(shortId(candidate)) : `${queued(shortId(candidate))} ${needsBot}`;
}

const VERDICTS = {
  promote(desk: Desk, located: Located, rest: string) {
    const [word, why] = firstWord(rest);
    const lost = word === 'anyway' ? tryToPromote(desk, located, why, true) : tryToPromote(desk, located, rest, false);
    return lost ? trialWords(located).secondCommand(lost, shortId(located.candidate)) : undefined;
  },
  reject: (desk: Desk, { library, candidate }: Located, why: string) =>
    reject(library, candidate, desk.by, reasonFor(desk, library, why)),
  defer: ({ by }: Desk, { library, candidate }: Located) => defer(library, candidate, by),
};

/** A press on a card, whose subject is `verdict:id`. */
export async function pressCard(desk: Desk, subject: string, input = ''): Promise<string | undefined> {
  const [verdict = '', id = ''] = subject.split(':');
  const holder = desk.libraries.find((library) => openCandidates(library).some((one) => one.id === id));
  if (!holder) return wordsOf(desk).settled;
  requireSay(desk, holder);
  const located = findCandidate(desk, id);
  if (!located) return wordsOf(desk).noSuchCandidate(shortId({ id }));
  if (verdict === 'reopen') return present(desk, located);
  if (verdict === 'edit') return edit(desk, located, input);
  if (verdict === 'reject' || verdict === 'defer') VERDICTS[verdict](desk, located, '');
  if (verdict !== 'promote' && verdict !== 'overrule') return undefined;
  const lost = tryToPromote(desk, located, '', verdict === 'overrule');
  return lost ? trialWords(located).secondPress(lost) : undefined;
}

/** By its name alone, a person could promote a candidate that took the place of the one that they read. */
function requireSameCard(desk: Desk, { library, candidate }: Located): void {
  const events = visibleEvents(desk, library, candidate.name);
  const before = events[events.findIndex(({ action }) => action === 'staged') + 1];
  if (before?.action === 'revised' && before.by !== desk.by.id)
    throw new UserError(wordsOf(desk).replacedSince(shortId(candidate)));
}

const onCandidate =
  (act: (desk: Desk, located: Located, rest: string) => unknown): Subcommand =>
  async (desk, args) => {
    const [id, rest] = firstWord(args);
    const located = findCandidate(desk, id);
    if (!located) throw new UserError(wordsOf(desk).noSuchCandidate(literal(id || '…')));
    requireSay(desk, located.library);
    if (act === VERDICTS.promote && !located.candidate.id.startsWith(id)) requireSameCard(desk, located);
    const reply = await act(desk, located, rest);
    return typeof reply === 'string' ? reply : wordsOf(desk).done;
  };

const staged: Subcommand = (desk) => {
  const words = wordsOf(desk);
  const lines = allCandidates(desk).map(({ library, candidate }) => {
    const { description } = parseBundle(versionOf(library, candidate.hash), candidate.name);
    const marks = [library.parent && words.marks.own, candidate.state === 'deferred' && words.state.deferred]
      .filter(Boolean)
      .join(', ');
    return `\`${shortId(candidate)}\` **${literal(candidate.name)}**${marks && ` (${marks})`}: ${literal(clip(description, 140))}`;
  });
  const broken = desk.libraries
    .filter(({ parent }) => parent || isOperator(desk.client, desk.by.id))
    .flatMap((library) => adoptStrays(library, []))
    .map(({ path, reason }) => `${literal(path)}: ${literal(reason)}`);
  const waiting = lines.length ? `${bullets(lines)}\n\n${words.comeBack('ID')}` : words.nothingStaged;
  return broken.length ? `${waiting}\n\n${words.broken}\n${bullets(broken)}` : waiting;
};

const learn: Subcommand = async (desk, hint) => {
  const words = wordsOf(desk);
  if (!desk.conversation) return words.nothingHere;
  const learned = await checkpoint(desk, desk.conversation.id, 'asked', undefined, hint);
  if (learned.kind === 'staged') return words.learned.staged(literal(learned.name));
  if (learned.kind === 'covered') return words.learned.covered(literal(learned.by.name));
  return learned.kind === 'returned'
    ? words.learned.returned(literal(learned.reasons.join(' ')))
    : words.learned[learned.kind];
};

export const candidateCommands: Record<string, Subcommand> = {
  staged,
  learn,
  edit: onCandidate(edit),
  trial: onCandidate(trial),
  promote: onCandidate(VERDICTS.promote),
  reject: onCandidate(VERDICTS.reject),
  defer: onCandidate(VERDICTS.defer),
};
