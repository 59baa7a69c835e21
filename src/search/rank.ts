// A row's score is the sum of how well its words and its meaning fit, each as a share of the best row's, and of
// bonuses for the speaker and the time that the query names.
import { DAY } from '../base/clock.ts';
import type { Catalogue, Entry } from './catalogue.ts';
import { pacer } from './pace.ts';
import { isStopWord, isUnspaced, runsOf } from './terms.ts';

export interface Evidence {
  query: string;
  terms: string[];
  rowsWith(term: string): number[];
  /** By slot. */
  similarities: Float32Array | undefined;
  time: { from: number; to: number; relative: boolean } | undefined;
}

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.3;
const FROM_PREVIOUS = 0.5;
const FROM_NEXT = 0.3;
const FADE = 0.6;
const MEANING = 0.7;
const MEANING_FROM_PREVIOUS = 0.3;
const MEANING_FROM_NEXT = 0.15;
const SPEAKER = 0.25;
const DATE = 0.5;
const SOON_AFTER = 0.5;
const RELATIVE_TIME = 1.5;
const TOOL_SHARE = 0.7;
const LONGEST_RATIO = 8;

/** The best of `visible`, of which nothing else affects the order. */
export async function rank(
  catalogue: Catalogue,
  visible: Entry[],
  evidence: Evidence,
  limit: number,
): Promise<Entry[]> {
  const { similarities, time } = evidence;
  const seen = new Uint8Array((visible.at(-1)?.slot ?? 0) + 1);
  for (const { slot } of visible) seen[slot] = 1;
  const speakers = speakersIn(evidence.query, visible);
  const words = await wordScores(catalogue, visible, seen, evidence);
  const meanings = similarities && meaningScores(visible, seen, similarities);
  const best = new Best(limit);
  // Newest first, which settles ties.
  for (const entry of visible.toReversed()) {
    const word = words[entry.slot] ?? 0;
    // A row that is not embedded yet is taken to mean what it says.
    const meaning = similarities?.[entry.slot] ? (meanings?.[entry.slot] ?? 0) : word;
    const bonus = (speakers.has(entry.speaker) ? SPEAKER : 0) + (time ? timeBonus(entry.at, time) : 0);
    if (!word && !bonus && !similarities?.[entry.slot]) continue;
    const score = (word + MEANING * meaning) / (1 + MEANING) + bonus;
    best.offer(entry, entry.kind === 'tool' ? Math.min(score, score * TOOL_SHARE) : score);
  }
  return best.entries;
}

class Best {
  readonly entries: Entry[] = [];
  readonly #scores: number[] = [];

  constructor(readonly limit: number) {}

  offer(entry: Entry, score: number): void {
    if (score <= (this.#scores[this.limit - 1] ?? -Infinity)) return;
    const place = this.#scores.findLastIndex((other) => other >= score) + 1;
    this.#scores.splice(place, 0, score);
    this.entries.splice(place, 0, entry);
    this.#scores.length = this.entries.length = Math.min(this.entries.length, this.limit);
  }
}

/** BM25, in which a term in a nearby message counts as part of an occurrence: an answer seldom repeats the question. */
async function wordScores(catalogue: Catalogue, visible: Entry[], seen: Uint8Array, evidence: Evidence) {
  const breathe = pacer();
  const scores = new Float32Array(seen.length);
  const counts = new Float32Array(seen.length);
  const spoken = visible.filter(({ kind }) => kind !== 'tool');
  const usualBytes = spoken.reduce((sum, { bytes }) => sum + bytes, 1) / (spoken.length || 1);
  for (const term of evidence.terms) {
    await breathe();
    const touched: Entry[] = [];
    const count = (entry: Entry | undefined, amount: number) => {
      if (!entry || !seen[entry.slot]) return;
      if (!counts[entry.slot]) touched.push(entry);
      counts[entry.slot] = (counts[entry.slot] ?? 0) + amount;
    };
    let holders = 0;
    for (const id of evidence.rowsWith(term)) {
      const entry = catalogue.byId.get(id);
      if (!entry || !seen[entry.slot]) continue;
      holders++;
      count(entry, 1);
      count(entry.next, FROM_PREVIOUS);
      count(entry.next?.next, FROM_PREVIOUS * FADE);
      count(entry.previous, FROM_NEXT);
      count(entry.previous?.previous, FROM_NEXT * FADE);
    }
    const rarity = Math.log(1 + (visible.length - holders + 0.5) / (holders + 0.5));
    for (const { slot, bytes } of touched) {
      const amount = counts[slot] ?? 0;
      const length = 1 - LENGTH_EFFECT + LENGTH_EFFECT * Math.min(LONGEST_RATIO, bytes / usualBytes);
      scores[slot] = (scores[slot] ?? 0) + (rarity * amount) / (amount + SATURATION * length);
      counts[slot] = 0;
    }
  }
  return asShares(scores);
}

/** How far above the average a row's cosine is, since models differ in what they give to unrelated texts. */
function meaningScores(visible: Entry[], seen: Uint8Array, similarities: Float32Array): Float32Array {
  let sum = 0;
  let count = 0;
  for (const { slot } of visible) {
    sum += similarities[slot] ?? 0;
    if (similarities[slot]) count++;
  }
  const lead = (entry: Entry | undefined) => {
    const similarity = entry && seen[entry.slot] ? similarities[entry.slot] : 0;
    return similarity ? similarity - sum / count : 0;
  };
  const scores = new Float32Array(seen.length);
  for (const entry of visible) {
    scores[entry.slot] =
      lead(entry) +
      MEANING_FROM_PREVIOUS * Math.max(0, lead(entry.previous)) +
      MEANING_FROM_NEXT * Math.max(0, lead(entry.next));
  }
  return asShares(scores);
}

function asShares(scores: Float32Array): Float32Array {
  let most = 0;
  for (let i = 0; i < scores.length; i++) most = Math.max(most, scores[i] ?? 0);
  if (most) for (let i = 0; i < scores.length; i++) scores[i] = (scores[i] ?? 0) / most;
  return scores;
}

function timeBonus(at: number, { from, to, relative }: NonNullable<Evidence['time']>): number {
  if (at < from) return 0;
  if (at < to) return relative ? RELATIVE_TIME : DATE;
  // What happened on a date is often told in the days after it.
  return !relative && at < to + 7 * DAY ? DATE * SOON_AFTER : 0;
}

/** The speakers whom the query names: by their first name, or by any part that is written as a name. */
function speakersIn(query: string, visible: Entry[]): Set<string> {
  const speakers = new Set<string>();
  for (const { kind, speaker } of visible) if (kind !== 'tool') speakers.add(speaker);
  const runs = runsOf(query);
  const plain = new Set(runs.filter((run) => !isStopWord(run)).map((run) => run.toLowerCase()));
  // The first word has a capital whatever it is: "Will we ship?"
  const capitalised = new Set(
    runs
      .slice(1)
      .filter((run) => /^\p{Lu}./u.test(run))
      .map((run) => run.toLowerCase()),
  );
  const isNamed = (part: string, i: number) =>
    isUnspaced(part)
      ? part.length > 1 && runs.some((run) => run.includes(part))
      : capitalised.has(part) || (i === 0 && plain.has(part));
  return new Set([...speakers].filter((speaker) => runsOf(speaker.toLowerCase()).some(isNamed)));
}
