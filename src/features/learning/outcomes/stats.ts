// Summarizes tasks, and tests whether one set is significantly worse than another.
import { sum, type Task, wentBadly } from './tasks.ts';

/** With fewer tasks than this, no conclusion is drawn. */
export const MIN_TASKS = 10;
/** Stricter than the usual 0.05, because the test is repeated after every task. */
const SIGNIFICANCE = 0.005;
const RANK_Z = 3;
const MORE_CALLS = { times: 1.5, atLeast: 2 };

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}

/** Unfinished tasks are left out of the medians, since they would look cheap. */
const finished = (tasks: Task[]) => tasks.filter(({ done }) => done);

export type Figures = ReturnType<typeof figuresOf>;

export function figuresOf(tasks: Task[]) {
  const total = (count: (task: Task) => number | boolean) => sum(tasks.map((task) => Number(count(task))));
  const done = finished(tasks);
  return {
    tasks: tasks.length,
    /** Medians of the tasks that ended with an answer. */
    typical: done.length
      ? { calls: median(done.map(({ calls }) => calls)), usd: median(done.map(({ usd }) => usd)) }
      : undefined,
    bad: total(wentBadly),
    failed: total(({ failed }) => failed),
    failedCalls: total(({ failedCalls }) => failedCalls),
    up: total(({ up }) => up),
    down: total(({ down }) => down),
    corrected: total(({ corrected }) => corrected),
    rejected: total(({ rejected }) => rejected),
  };
}

function logChoose(n: number, k: number): number {
  let log = 0;
  for (let i = 1; i <= k; i++) log += Math.log((n - k + i) / i);
  return log;
}

type Share = Pick<Figures, 'bad' | 'tasks'>;

/** Fisher's exact test: how likely `now` is to get this many of the bad tasks or more, if the two are alike. */
export function fisherPValue(before: Share, now: Share): number {
  const [all, bad] = [before.tasks + now.tasks, before.bad + now.bad];
  let log = logChoose(now.tasks, now.bad) + logChoose(before.tasks, before.bad) - logChoose(all, bad);
  let chance = 0;
  for (let k = now.bad; k <= Math.min(bad, now.tasks); k++) {
    chance += Math.exp(log);
    log += Math.log(((now.tasks - k) * (bad - k)) / ((k + 1) * (before.tasks - bad + k + 1)));
  }
  return chance;
}

/** Mann and Whitney's z, corrected for ties. It is positive where `now` is the larger. */
function mannWhitneyZ(before: number[], now: number[]): number {
  const all = [...before, ...now];
  let [below, wins, ties] = [0, 0, 0];
  for (const value of [...new Set(all)].sort((a, b) => a - b)) {
    const count = (values: number[]) => values.filter((one) => one === value).length;
    const [was, is] = [count(before), count(now)];
    wins += is * (below + was / 2);
    below += was;
    ties += (was + is) ** 3 - (was + is);
  }
  const pairs = before.length * now.length;
  return (wins - pairs / 2) / Math.sqrt((pairs / 12) * (all.length + 1 - ties / (all.length * (all.length - 1))));
}

export function findRegression(before: Task[], now: Task[]): 'results' | 'calls' | undefined {
  if (Math.min(before.length, now.length) < MIN_TASKS) return undefined;
  const [was, is] = [figuresOf(before), figuresOf(now)];
  if (fisherPValue(was, is) < SIGNIFICANCE) return 'results';
  const callsOf = (tasks: Task[]) => finished(tasks).map(({ calls }) => calls);
  const [old, fresh] = [callsOf(before), callsOf(now)];
  // More calls with better results is not a regression.
  if (Math.min(old.length, fresh.length) < MIN_TASKS || is.bad / is.tasks < was.bad / was.tasks) return undefined;
  const limit = Math.max(median(old) * MORE_CALLS.times, median(old) + MORE_CALLS.atLeast);
  return median(fresh) >= limit && mannWhitneyZ(old, fresh) > RANK_Z ? 'calls' : undefined;
}
