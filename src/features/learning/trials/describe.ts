// What a trial found, as a candidate's card says it.

import { privateOwner } from '../../../core/chat/audience.ts';
import type { Language } from '../../../core/messages/language.ts';
import { shardMessages } from '../../../core/messages/shards.ts';
import { clip, escapeMarkdown, fenced, visible } from '../../../core/util/text.ts';
import {
  type CaseResult,
  checkedResults,
  type Evidence,
  type Loss,
  type Reader,
  resultsWith,
  scoreOf,
  shortHash,
} from '../../skills/index.ts';
import { trialMessages } from './messages.ts';
import { findRecord } from './records.ts';

/** With fewer, a clean sweep happens by chance more than once in twenty times. */
const ENOUGH_CASES = 5;

function lossFor({ client, audience, loss }: CaseResult, reader: Reader | undefined): Loss | undefined {
  if (typeof loss !== 'string') return loss;
  const owner = privateOwner(audience);
  if (!reader || reader.client.id !== client || (owner && owner !== reader.channel)) return undefined;
  return findRecord(reader.client, loss)?.value as Loss | undefined;
}

function worstLoss(evidence: Evidence, language: Language, reader: Reader | undefined): string[] {
  const words = trialMessages[language];
  const weight = ({ regression, by }: CaseResult) => 2 * Number(regression) + Number(by === 'checks');
  const losses = resultsWith(evidence, 'loss').sort((a, b) => weight(b) - weight(a));
  for (const result of losses) {
    const loss = lossFor(result, reader);
    if (!loss) continue;
    const why = escapeMarkdown(clip(loss.why, 300));
    const quoted = (title: string, text: string) => `${title}\n${fenced(visible(text) || '—')}`;
    return [
      `${result === losses[0] ? words.worstLoss : words.worstLossHere} ${result.by === 'checks' ? words.failsCheck(why) : words.judgeSays(why)}`,
      quoted(words.request, loss.request),
      quoted(evidence.live ? words.liveAnswer : words.plainAnswer, loss.live),
      quoted(words.candidateAnswer, loss.candidate),
    ];
  }
  return losses.length ? [words.lossElsewhere] : [];
}

/** `evidence` is undefined when there is none for the two versions that the card compares. */
export function describeEvidence(evidence: Evidence | undefined, id: string, language: Language, reader?: Reader) {
  const words = trialMessages[language];
  if (!evidence) return `${words.trial} ${words.notChecked} ${words.runIt(id)}`;
  const { results, state, live, candidate, broken, leftOut, sameModel, cutShort, awaited = [] } = evidence;
  const checked = checkedResults(evidence);
  const unrecordedCalls = results.reduce((sum, { unrecorded = 0 }) => sum + unrecorded, 0);
  const mean = (key: 'calls' | 'usd', side: 0 | 1) =>
    checked.reduce((sum, result) => sum + (result[key]?.[side] ?? 0), 0) / checked.length;
  const counted = (amount: number, phrase: (amount: number) => string) => amount > 0 && phrase(amount);
  const casesThat = (matches: (result: CaseResult) => unknown, phrase: (amount: number) => string) =>
    counted(results.filter(matches).length, phrase);
  const gaps = (['budget', 'cap', 'paused', 'model', 'judge', 'erased', 'fault'] as const).map((why) =>
    counted(resultsWith(evidence, why).length, (amount) => words.unchecked(amount, words.because[why])),
  );
  const headline = [
    words.trial,
    checked.length > 0 && words.score(...scoreOf(evidence), live && shortHash(live), shortHash(candidate)),
    state === 'waiting' ? words.running : checked.length === 0 && words.notChecked,
    state === 'done' && results.length + awaited.length === 0 && !cutShort && words.noCases,
  ];
  const lines = [
    checked.length > 0 && words.change(mean('calls', 0), mean('calls', 1), mean('usd', 0), mean('usd', 1)),
    checked.length > 0 && checked.length < ENOUGH_CASES && words.thin(checked.length),
    casesThat(({ regression, verdict }) => regression && verdict === 'loss', words.regressions),
    casesThat(({ fails, verdict }) => fails && verdict !== 'loss', words.bothFail),
    casesThat(({ unused }) => unused, words.unused),
    counted(unrecordedCalls, words.unrecorded),
    casesThat(({ client }) => client && client !== reader?.client.id, words.ofOthers),
    ...gaps,
    awaited.length > 0 && shardMessages[language].awaited(awaited.join(', ')),
    cutShort && words.cutShort,
    state === 'done' && (cutShort || gaps.some(Boolean)) && words.runIt(id),
    counted(broken, words.broken),
    counted(leftOut, words.leftOut),
    sameModel && checked.length > 0 && words.sameModel(escapeMarkdown(sameModel)),
  ];
  const summary = [headline.filter(Boolean).join(' '), ...lines.filter(Boolean).map((line) => `- ${line}`)].join('\n');
  return [summary, ...worstLoss(evidence, language, reader)].join('\n\n');
}
