// A skill library's ledger: the shared library's is in steward.db, and a client's own in its client.db.

import { blob, index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Audience } from '../../core/chat/audience.ts';
import { flag, json } from '../../core/store/common-schema.ts';
import type { Evidence, Tally } from './evidence.ts';

export type Author = 'agent' | 'person' | 'hub' | 'bundled';

/** Where an installed skill came from. */
export interface SkillSource {
  /** A git URL, a folder or an archive. */
  location: string;
  /** The skill's folder within it. */
  path: string;
  ref?: string;
  /** The commit, or else the hash of the skill's files. */
  pin: string;
}

export const skillBlobs = sqliteTable('skill_blobs', {
  hash: text().primaryKey(),
  bytes: blob({ mode: 'buffer' }).notNull(),
});

/** Every version that was ever live or staged. */
export const skillVersions = sqliteTable('skill_versions', {
  hash: text().primaryKey(),
  files: json<{ path: string; blob: string; executable?: boolean }[]>().notNull(),
});

export const skillRecords = sqliteTable('skill_records', {
  /** The folder's name under systems/, or `core/<name>`. */
  name: text().primaryKey(),
  /** The approved version. Null while none is live. */
  hash: text(),
  /** The folder's stamp when it was last seen to hold that version. */
  stamp: text().notNull().default(''),
  author: text().$type<Author>().notNull(),
  source: json<SkillSource>(),
  pinned: flag(),
  stale: flag(),
  uses: integer().notNull().default(0),
  /** When the skill was last used or made live. */
  touchedAt: integer().notNull(),
});

export type SkillAction =
  // These change what is live.
  | 'promoted'
  | 'manual'
  | 'rolled-back'
  | 'archived'
  | 'restored'
  // These do not.
  | 'staged'
  | 'covered'
  | 'rejected'
  | 'deferred'
  | 'revised'
  | 'withdrawn'
  | 'stale'
  | 'pinned'
  | 'unpinned';

export const skillEvents = sqliteTable(
  'skill_events',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    at: integer().notNull(),
    action: text().$type<SkillAction>().notNull(),
    name: text().notNull(),
    hash: text(),
    previous: text(),
    author: text().$type<Author>(),
    source: json<SkillSource>(),
    by: text().notNull(),
    trigger: text(),
    checks: text(),
    why: text(),
    /** The skills that cover this one, or that it was merged with. */
    others: json<string[]>(),
  },
  (table) => [index('skill_events_name').on(table.name)],
);

/** Why a variant was left out of an evolution. */
export type VariantFailure =
  'unusable' | 'repeat' | 'gates' | 'permissions' | 'purpose' | 'leak' | 'worse' | 'regression';

/** Hashes and counts only, since a shared skill's is kept in steward.db. */
export interface Lineage {
  live: string;
  /** From the live version's child down to the candidate. */
  steps: { hash: string; training: Tally }[];
  heldOut: Tally;
  /** Training cases in which the candidate fails a check. */
  stillFails: number;
  tried: number;
  failures: VariantFailure[];
  usd: number;
}

export interface Checks {
  /** The failed gates. Only a person's or an imported skill can be staged with any. */
  gates: string[];
  duplicates: 'new' | 'upgrade' | 'overlap' | 'unchecked';
  /** The nearest skill, and the judge's reason. */
  nearest?: string;
  reason?: string;
  /** For the shared library: `clear` if the judge also looked for client details. Code always does. */
  leaks?: 'clear' | 'unchecked';
  /** Why the skill is kept to one client. */
  own?: string;
  /** The model that wrote the skill, if that was not the helper. */
  writer?: string;
  /** The skill was learned after reading outside text. */
  outside?: boolean;
  warnings: string[];
  lineage?: Lineage;
}

export const skillCandidates = sqliteTable('skill_candidates', {
  id: text().primaryKey(),
  name: text().notNull(),
  /** Under staging/, and once rejected or revised, under rejected/. */
  folder: text().notNull(),
  hash: text().notNull(),
  /** The live version that its card compares it with. */
  base: text(),
  state: text().$type<'staged' | 'deferred' | 'promoted' | 'rejected' | 'revised' | 'withdrawn'>().notNull(),
  author: text().$type<Author>().notNull(),
  trigger: text().notNull(),
  checks: json<Checks>().notNull(),
  source: json<SkillSource>(),
  /** Skills that are archived when it is promoted, each with the version that was merged in. */
  merges: json<Record<string, string>>(),
  evidence: json<Evidence>(),
  /** A person has pressed Promote, and been warned that the candidate lost cases. */
  warned: flag(),
  /** The client whose work it came from, who also pays for a rewrite. */
  client: text(),
  /** The audience of the conversation that it came from. Null if it came from no client's work. */
  audience: text().$type<Audience>(),
  at: integer().notNull(),
});
