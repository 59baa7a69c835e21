// Searches for a better variant, following GEPA (Agrawal et al., 2025). It sees only the training cases.

import type { Audience } from '../../../core/chat/audience.ts';
import type { Client } from '../../../core/clients/client.ts';
import { sha256 } from '../../../core/util/ids.ts';
import {
  type Bundle,
  hashOf,
  parseBundle,
  textOf,
  type VariantFailure,
  withText,
  writeSkill,
} from '../../skills/index.ts';
import { sum } from '../outcomes/tasks.ts';
import { failedChecks } from '../trials/checks.ts';
import { type EvalRunner, Unchecked } from '../trials/eval-runner.ts';
import type { Subject, Version } from '../trials/scratch.ts';
import type { Limits } from './limits.ts';
import { reflect, reviewVariant, type Trace } from './reflect.ts';

/** One score for each training case. */
interface Scored {
  scores: number[];
}

/** A number in [0, 1) that depends only on the seed, so that a restarted search makes the same choices. */
const seededRandom = (...seed: unknown[]): number => Number.parseInt(sha256(seed.join(' ')).slice(0, 8), 16) / 2 ** 32;

const atLeast = (a: Scored, b: Scored): boolean => a.scores.every((score, at) => score >= (b.scores[at] ?? 0));

const casesLed = (one: Scored, all: Scored[]): number =>
  one.scores.filter((score, at) => all.every(({ scores }) => score >= (scores[at] ?? 0))).length;

/** The variants that are best on at least one case, and that no other variant dominates. */
export const paretoFront = <T extends Scored>(all: T[]): T[] =>
  all.filter((one) => casesLed(one, all) > 0 && !all.some((other) => atLeast(other, one) && !atLeast(one, other)));

/** Picks from the Pareto front, weighted by the number of cases on which each variant is best. */
export function sampleParent<T extends Scored>(all: T[], draw: number): T | undefined {
  const tickets = paretoFront(all).flatMap((one) => Array<T>(casesLed(one, all)).fill(one));
  return tickets[Math.floor(draw * tickets.length)];
}

export interface Variant {
  bundle: Bundle;
  /** Absent for the live version. */
  parent?: Variant;
  /** The fault that the model meant to fix. It may quote a case. */
  cause: string;
  /** Per case, against the live version: negative is a loss, positive a win, and each fixed check adds one. */
  scores: number[];
  /** The number of training cases in which the variant fails a check. */
  fails: number;
}

interface SearchOptions {
  evalRunner: EvalRunner;
  client: Client;
  audience: Audience;
  seed: string;
  live: Version;
  training: Subject[];
  limits: Limits;
  /** Hashes of versions that people have turned down. */
  rejected: string[];
}

const TRACES_READ = 3;
const LESSONS_KEPT = 4;
const MAX_VARIANTS = 30;
/** After this many failed variants in a row, the search stops with budget left. */
const MAX_FAILURES_IN_A_ROW = 5;

export class VariantSearch {
  tried = 0;
  readonly failures: VariantFailure[] = [];
  readonly #root: Variant;
  readonly #pool: Variant[];
  readonly #seen: Set<string>;
  readonly #lessons: string[] = [];
  #lastGain = 0;

  constructor(private readonly options: SearchOptions) {
    const { live, training, rejected } = options;
    this.#root = { bundle: live.bundle, cause: '', scores: training.map(() => 0), fails: 0 };
    this.#pool = [this.#root];
    this.#seen = new Set([hashOf(live.bundle), ...rejected]);
  }

  get exhausted(): boolean {
    return this.tried >= MAX_VARIANTS || this.tried - this.#lastGain >= MAX_FAILURES_IN_A_ROW;
  }

  get kept(): Variant[] {
    return paretoFront(this.#pool).filter(({ parent }) => parent);
  }

  /** The variant with the best total score, if it beats the live version. */
  get winner(): Variant | undefined {
    return this.kept.filter(({ scores }) => sum(scores) > 0).sort((a, b) => sum(b.scores) - sum(a.scores))[0];
  }

  /** Writes and tests one variant. An error leaves the earlier variants intact. */
  async step(): Promise<void> {
    const { evalRunner, seed, live } = this.options;
    const parent = sampleParent(this.#pool, seededRandom(seed, this.tried)) ?? this.#root;
    const traces = await this.#tracesOf(parent);
    const skill = parseBundle(parent.bundle, live.name);
    const { value: written } = await evalRunner.once(
      this.options,
      ['reflection', seed, this.tried, hashOf(parent.bundle)],
      async (caller) => (await reflect(caller, skill, traces, this.#lessons.slice(-LESSONS_KEPT))) ?? null,
    );
    const bundle = written && withText(live.bundle, writeSkill({ ...skill, body: written.body }, textOf(live.bundle)));
    const failed = bundle
      ? await this.#admit({ bundle, parent, cause: written.cause, scores: [], fails: 0 }, parent, traces)
      : ({ failure: 'unusable', why: 'The answer did not fit the schema.' } as const);
    this.tried++;
    if (failed) {
      this.failures.push(failed.failure);
      this.#lessons.push(`${written?.cause ?? ''} → ${failed.why}`);
    } else this.#lastGain = this.tried;
  }

  #attempt(subject: Subject, bundle: Bundle) {
    return this.options.evalRunner.attempt(subject, { name: this.options.live.name, bundle });
  }

  /** Traces of a few cases, failed ones first. */
  async #tracesOf({ bundle, scores }: Variant): Promise<Trace[]> {
    const { evalRunner, seed, training } = this.options;
    const traces: (Trace & { rank: number })[] = [];
    for (const [index, subject] of training.entries()) {
      const attempt = await this.#attempt(subject, bundle);
      const faults = await evalRunner.grade(subject, attempt);
      const fine = faults.length === 0 && (scores[index] ?? 0) >= 0;
      traces.push({ case: subject.case, attempt, faults, rank: Number(fine) + seededRandom(seed, this.tried, index) });
    }
    return traces.sort((a, b) => a.rank - b.rank).slice(0, TRACES_READ);
  }

  async #score(subject: Subject, bundle: Bundle): Promise<{ score: number; fails: boolean }> {
    const { evalRunner, live } = this.options;
    const [before, after] = [await this.#attempt(subject, live.bundle), await this.#attempt(subject, bundle)];
    const { verdict } = await evalRunner.compare(subject, before, after);
    const [had, has] = [failedChecks(subject.case.checks, before), failedChecks(subject.case.checks, after)];
    return { score: { loss: -1, tie: 0, win: 1 + had.length - has.length }[verdict], fails: has.length > 0 };
  }

  /** Adds the variant to the pool, or returns why it was left out. The cheapest tests come first. */
  async #admit(child: Variant, parent: Variant, traces: Trace[]): Promise<ReturnType<Limits['broken']>> {
    const { evalRunner, live, limits, training } = this.options;
    const { bundle } = child;
    const hash = hashOf(bundle);
    if (this.#seen.has(hash)) return { failure: 'repeat', why: 'That very text has been tried.' };
    this.#seen.add(hash);
    const broken = limits.broken(bundle);
    if (broken) return broken;

    let gain = 0;
    for (const [index, subject] of training.entries()) {
      if (traces.some((trace) => trace.case === subject.case))
        gain += (await this.#score(subject, bundle)).score - (parent.scores[index] ?? 0);
    }
    if (gain <= 0) return { failure: 'worse', why: 'It did no better.' };

    const { value: review } = await evalRunner.once(this.options, ['vetting', hashOf(live.bundle), hash], (caller) =>
      reviewVariant(caller, parseBundle(live.bundle, live.name), parseBundle(bundle, live.name)),
    );
    if (!review) throw new Unchecked('judge');
    if (!review.same_purpose || !review.keeps_safeguards)
      return { failure: 'purpose', why: 'It changed the purpose, or dropped a safeguard.' };
    if (limits.general && review.client_specific) return { failure: 'leak', why: "It held a client's details." };

    for (const subject of training) {
      const { score, fails } = await this.#score(subject, bundle);
      if (score < 0 && subject.case.regression) return { failure: 'regression', why: 'It undid a correction.' };
      child.scores.push(score);
      child.fails += Number(fails);
    }
    this.#pool.push(child);
    return undefined;
  }
}
