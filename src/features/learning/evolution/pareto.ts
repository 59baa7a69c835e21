import { sha256 } from '../../../core/util/ids.ts';

/** One score for each training case. */
interface Scored {
  scores: number[];
}

/** From 0 up to 1, and the same for the same seed, so that a search that is begun again makes the same choices. */
export const chance = (...seed: unknown[]): number => Number.parseInt(sha256(seed.join(' ')).slice(0, 8), 16) / 2 ** 32;

export const total = (scores: number[]): number => scores.reduce((sum, score) => sum + score, 0);

const atLeast = (a: Scored, b: Scored): boolean => a.scores.every((score, at) => score >= (b.scores[at] ?? 0));

const casesLed = (one: Scored, all: Scored[]): number =>
  one.scores.filter((score, at) => all.every(({ scores }) => score >= (scores[at] ?? 0))).length;

/** Those that are best on some case, but for any that another matches everywhere and beats somewhere. */
export const frontOf = <T extends Scored>(all: T[]): T[] =>
  all.filter((one) => casesLed(one, all) > 0 && !all.some((other) => atLeast(other, one) && !atLeast(one, other)));

/** Each is as likely as the number of cases on which it is best. */
export function sampleParent<T extends Scored>(all: T[], draw: number): T | undefined {
  const tickets = frontOf(all).flatMap((one) => Array<T>(casesLed(one, all)).fill(one));
  return tickets[Math.floor(draw * tickets.length)];
}
