// A feature's part in retention. features/retention calls the parts each night.
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Client } from '../clients/client.ts';
import type { Search } from '../search/search.ts';
import { statement, sweepIfMany } from '../search/tables.ts';

export interface RetentionContext {
  client: Client;
  search: Search;
  shutdown: AbortSignal;
  /** SQL that selects the conversations with unfinished work. Nothing of theirs may expire. */
  busy: string;
  parts: RetainPart[];
}

/** Deletes what is older than `before`. */
type Expire = (night: RetentionContext, before: number) => unknown;

/** In the order in which they run. Each runs only if its limit, or `days`, is set in `retention`. */
export interface RetainSteps {
  /** `history_days`. */
  history?: Expire;
  /** `transcript_days`. */
  transcripts?: Expire;
  /** `run_days`, as are the next two. */
  runs?: Expire;
  scheduledRuns?: Expire;
  snapshots?: Expire;
  /** `case_days`. */
  cases?: Expire;
  /** `file_days`. */
  files?: Expire;
}

export interface RetainPart extends RetainSteps {
  /** For data that expires even where no limit is set. It runs before the steps. */
  always?: { hasData(clientFolder: string): boolean; expire(client: Client): unknown };
  /** SQL that selects the conversations in which the feature has unfinished work. */
  busy?: string;
  /** Runs in each transaction that deletes history. */
  historyExpired?(client: Client): void;
  /** Runs in the transaction that deletes these runs. */
  runsExpired?(client: Client, runs: string[]): void;
}

/** `select` gives rowids above its first argument. It runs again for each batch, so it sees work that began meanwhile. */
export async function inBatches(
  { client, shutdown }: RetentionContext,
  select: string,
  values: unknown[],
  drop: (rowids: number[]) => void,
  size = 200,
): Promise<void> {
  for (let after = 0; !shutdown.aborted; await setImmediate()) {
    const rowids = statement<number>(client, `${select} ORDER BY rowid LIMIT ${size}`)
      .pluck()
      .all(after, ...values);
    if (!rowids.length) return;
    client.commit(() => drop(rowids));
    await sweepIfMany(client, shutdown);
    after = Math.max(...rowids);
  }
}

export function deleteRows(client: Client, table: string, column: string, keys: unknown[]): void {
  const source = `DELETE FROM ${table} WHERE ${column} IN (SELECT value FROM json_each(?))`;
  statement(client, source).run(JSON.stringify(keys));
}

/** Deletes a table's rows in batches. `where` has one parameter, which is given `before`. */
export const expireRows = (night: RetentionContext, table: string, where: string, before: number): Promise<void> =>
  inBatches(night, `SELECT rowid FROM ${table} WHERE rowid > ? AND ${where}`, [before], (rowids) =>
    deleteRows(night.client, table, 'rowid', rowids),
  );

/** Whether the file was last modified before that time. */
export async function isOldFile(file: string, before: number): Promise<boolean> {
  const stat = await fs.promises.lstat(file).catch(() => undefined);
  return stat?.isFile() === true && stat.mtimeMs < before;
}
