// What a trial of a candidate found. The learning feature runs trials; their results decide how a candidate is promoted.

import type { Audience } from '../../core/chat/audience.ts';

/** A lost case as a card shows it. */
export interface Loss {
  request: string;
  live: string;
  candidate: string;
  why: string;
}

export type NotChecked = 'budget' | 'cap' | 'paused' | 'model' | 'judge' | 'erased' | 'fault';

/** Holds no client text, since a shared skill's results are stored in steward.db. */
export interface CaseResult {
  /** Absent for a case that ships with the skill. */
  client?: string;
  /** The worker that replayed the case. */
  shard?: string;
  audience: Audience;
  regression: boolean;
  /** From the candidate's side. */
  verdict: 'win' | 'tie' | 'loss' | NotChecked;
  by?: 'checks' | 'judge';
  /** Live, then candidate. */
  calls?: [number, number];
  usd?: [number, number];
  /** Calls of either version that had no recording. */
  unrecorded?: number;
  /** The candidate fails a check, whether or not the live version does. */
  fails?: boolean;
  /** The model never loaded the candidate in this replay. */
  unused?: boolean;
  /** The key of a record in that client's database, or the loss itself for a case that ships with the skill. */
  loss?: string | Loss;
}

export interface Evidence {
  /** The versions that were compared. `live` is null for no skill. */
  live: string | null;
  candidate: string;
  /** The id that the trial's spending is counted under. A new id gets a new budget. */
  job: string;
  state: 'waiting' | 'done';
  results: CaseResult[];
  /** The workers whose results have yet to come. */
  awaited?: string[];
  /** Case files that cannot be read, and cases past the limit of one trial. */
  broken: number;
  leftOut: number;
  /** The judge is also the model that wrote the candidate, or the answers. */
  sameModel?: string;
  /** An error ended the trial before all its cases were tried. */
  cutShort?: boolean;
}

export type Tally = [won: number, tied: number, lost: number];

export const resultsWith = ({ results }: Pick<Evidence, 'results'>, ...verdicts: CaseResult['verdict'][]) =>
  results.filter(({ verdict }) => verdicts.includes(verdict));
export const checkedResults = (evidence: Evidence) => resultsWith(evidence, 'win', 'tie', 'loss');
export const scoreOf = (evidence: Pick<Evidence, 'results'>) =>
  (['win', 'tie', 'loss'] as const).map((verdict) => resultsWith(evidence, verdict).length) as Tally;

export const lossesIn = (evidence: Evidence | undefined): number =>
  evidence ? resultsWith(evidence, 'loss').length : 0;

export function summarizeEvidence(evidence: Evidence | undefined): string {
  if (!evidence || checkedResults(evidence).length === 0) return 'trial: not checked';
  const [won, tied, lost] = scoreOf(evidence);
  const whole =
    evidence.state === 'done' &&
    !evidence.awaited?.length &&
    !evidence.cutShort &&
    won + tied + lost === evidence.results.length;
  return `trial: ${won} won, ${tied} tied, ${lost} lost${whole ? '' : ', unfinished'}`;
}
