import { integer, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Audience } from '../../../core/chat/audience.ts';
import { json } from '../../../core/store/common-schema.ts';

/** Paid work of trials and evolution, by a hash of all that went into it, so that nothing is paid for twice. */
export const trialRecords = sqliteTable('trial_records', {
  key: text().primaryKey(),
  /** The trial or search whose budget it came out of. */
  job: text().notNull(),
  audience: text().$type<Audience>().notNull(),
  value: json<unknown>(),
  usd: real().notNull(),
  at: integer().notNull(),
});

/** A lost case as a card shows it. */
export interface Loss {
  request: string;
  live: string;
  candidate: string;
  why: string;
}

export type NotChecked = 'budget' | 'cap' | 'paused' | 'model' | 'judge' | 'erased' | 'fault';

/** It holds none of a client's words, since a shared skill's results are kept in steward.db. */
export interface CaseResult {
  /** Absent for a case that ships with the skill. */
  client?: string;
  /** The worker that tried it. */
  shard?: string;
  audience: Audience;
  regression: boolean;
  /** For the candidate. */
  verdict: 'win' | 'tie' | 'loss' | NotChecked;
  by?: 'checks' | 'judge';
  /** Live, then candidate. */
  calls?: [number, number];
  usd?: [number, number];
  /** Calls of either version that had no recording. */
  unrecorded?: number;
  /** The candidate fails a check, whether or not the live version does. */
  fails?: boolean;
  /** The candidate's run never loaded it. */
  unused?: boolean;
  /** The key of a record in that client's database, or the loss itself for a case that ships with the skill. */
  loss?: string | Loss;
}

export interface Evidence {
  /** The versions that were compared. `live` is null for no skill. */
  live: string | null;
  candidate: string;
  /** Whose budget the results count against. A new one is a new budget. */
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
  /** An error ended it before its cases were all tried. */
  cutShort?: boolean;
}
