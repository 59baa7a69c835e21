// One night's retention for one client. Open work, memory and what was spent are never touched.
import { setImmediate } from 'node:timers/promises';
import { and, eq, lt } from 'drizzle-orm';
import { clearTranscript, endSegment, outsideSources, readTranscript } from '../../core/agent/transcript.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Retention } from '../../core/config/settings.ts';
import type { Search } from '../../core/search/search.ts';
import { statement, sweep, sweepIfMany } from '../../core/search/tables.ts';
import { messages } from '../../core/store/client-schema.ts';
import { getConversation } from '../../core/store/conversations.ts';
import { getState, setState } from '../../core/store/state.ts';
import { setTimer } from '../../core/store/timers.ts';
import { DAY } from '../../core/util/clock.ts';
import { pruneVersions, versionDays } from '../files/versions.ts';
import { sendSoon } from '../memory-providers/spaces.ts';
import { settleLeftovers } from '../shell/mounts.ts';
import { dropCases, dropCopies, dropReceived } from './retain-files.ts';

const BATCH = 200;
const UNSWEPT = 'retention:unswept';
const MARKS = 'retention:marks';

/** Conversations with something unfinished in them, or in a subagent of theirs. */
const BUSY = `SELECT conversation FROM runs WHERE state IN ('working', 'parked')
  UNION SELECT conversation FROM inbox WHERE conversation IS NOT NULL
  UNION SELECT conversation FROM calls UNION SELECT conversation FROM background_commands
  UNION SELECT conversation FROM approvals WHERE state = 'pending'
  UNION SELECT parent FROM tasks UNION SELECT child FROM tasks WHERE child IS NOT NULL`;
const AMONG = 'IN (SELECT value FROM json_each(?))';

interface Night {
  client: Client;
  search: Search;
  closing: AbortSignal;
}

/** `select` gives rowids above its first argument. What is open is asked anew for each batch, in its transaction. */
async function inBatches(
  { client, closing }: Night,
  select: string,
  values: unknown[],
  drop: (rowids: number[]) => void,
  size = BATCH,
): Promise<void> {
  for (let after = 0; !closing.aborted; await setImmediate()) {
    const rowids = statement<number>(client, `${select} ORDER BY rowid LIMIT ${size}`)
      .pluck()
      .all(after, ...values);
    if (!rowids.length) return;
    client.commit(() => drop(rowids));
    await sweepIfMany(client, closing);
    after = Math.max(...rowids);
  }
}

async function dropHistory(night: Night, before: number): Promise<void> {
  const { client, search, closing } = night;
  await inBatches(
    night,
    `SELECT rowid FROM history WHERE rowid > ? AND at < ? AND kind NOT IN ('fact', 'note', 'past')
       AND (channel, thread) NOT IN
         (SELECT channel, coalesce(thread, '') FROM conversations WHERE brief IS NULL AND id IN (${BUSY}))
       AND coalesce(run, '') NOT IN (SELECT id FROM runs WHERE conversation IN (${BUSY}))`,
    [before],
    (ids) => {
      search.expire(client, ids);
      setState(client, UNSWEPT, 'yes');
      sendSoon(client);
    },
  );
  await inBatches(night, 'SELECT rowid FROM posts WHERE rowid > ? AND at < ?', [before], (rowids) =>
    statement(client, `DELETE FROM posts WHERE rowid ${AMONG}`).run(JSON.stringify(rowids)),
  );
  if (!getState(client, UNSWEPT)) return;
  for (const _ of sweep(client)) {
    await setImmediate();
    if (closing.aborted) return;
  }
  setState(client, UNSWEPT, undefined);
}

/** A transcript's rows have no time, so each night notes how far their ids have got. Returns the last that is too old. */
function lastOldMessage(client: Client, before: number): number {
  const marks: [at: number, id: number][] = JSON.parse(getState(client, MARKS) ?? '[]');
  const latest = statement<number | null>(client, 'SELECT max(id) FROM messages').pluck().get() ?? 0;
  if (latest !== marks.at(-1)?.[1]) marks.push([client.clock.now(), latest]);
  const passed = marks.findLastIndex(([at]) => at < before);
  setState(client, MARKS, JSON.stringify(marks.slice(Math.max(0, passed))));
  return marks[passed]?.[1] ?? 0;
}

/** What stays begins with a person's turn, so no result loses its call. */
function trimTranscript(client: Client, id: string, before: number, lastOld: number): void {
  const context = { client, conversation: getConversation(client, id) };
  const first = readTranscript(context).find(
    (row) => row.id > lastOld && row.role === 'user' && row.parts.every(({ type }) => type === 'text'),
  );
  if (!first || context.conversation.activeAt < before) {
    clearTranscript(context);
    return;
  }
  // What the model wrote since may carry the dropped outside text on.
  const outside = outsideSources(context);
  client.db
    .delete(messages)
    .where(and(eq(messages.conversation, id), lt(messages.id, first.id)))
    .run();
  if (outside.length) client.db.update(messages).set({ outside }).where(eq(messages.id, first.id)).run();
  endSegment(context);
}

function dropTranscripts(night: Night, before: number): Promise<void> {
  const { client } = night;
  const lastOld = lastOldMessage(client, before);
  const idOf = (rowid: number) =>
    statement<string>(client, 'SELECT id FROM conversations WHERE rowid = ?').pluck().get(rowid);
  return inBatches(
    night,
    `SELECT rowid FROM conversations WHERE rowid > ? AND id NOT IN (${BUSY}) AND EXISTS
       (SELECT 1 FROM messages WHERE conversation = conversations.id AND (active_at < ? OR messages.id <= ?))`,
    [before, lastOld],
    (rowids) => {
      for (const rowid of rowids) trimTranscript(client, idOf(rowid) ?? '', before, lastOld);
    },
    20,
  );
}

async function dropRuns(night: Night, before: number): Promise<void> {
  const { client } = night;
  const drop = (table: string, column: string, keys: unknown[]) =>
    void statement(client, `DELETE FROM ${table} WHERE ${column} ${AMONG}`).run(JSON.stringify(keys));
  await inBatches(
    night,
    `SELECT rowid FROM runs WHERE rowid > ? AND ended_at < ? AND conversation NOT IN (${BUSY})`,
    [before],
    (rowids) => {
      const ids = statement(client, `SELECT id FROM runs WHERE rowid ${AMONG}`).pluck().all(JSON.stringify(rowids));
      for (const table of ['tool_trace', 'answers', 'feedback', 'approvals']) drop(table, 'run', ids);
      drop('skill_uses', 'task', ids);
      drop('runs', 'id', ids);
    },
  );
  await inBatches(
    night,
    "SELECT rowid FROM firings WHERE rowid > ? AND ended_at < ? AND state NOT IN ('queued', 'running')",
    [before],
    (rowids) => drop('firings', 'rowid', rowids),
  );
  await inBatches(
    night,
    `SELECT rowid FROM memory_versions WHERE rowid > ? AND at < ?
       AND 'memory@' || hash NOT IN (SELECT value FROM runs, json_each(runs.used) WHERE value LIKE 'memory@%')`,
    [before],
    (rowids) => drop('memory_versions', 'rowid', rowids),
  );
}

async function dropFiles({ client }: Night, before: number): Promise<void> {
  const mentions = `SELECT 1 FROM messages WHERE conversation IN (${BUSY}) AND instr(parts, ?)`;
  await dropReceived(client, before, (name) => statement(client, mentions).get(name) !== undefined);
}

export async function retain(client: Client, search: Search, closing: AbortSignal): Promise<void> {
  const { retention } = client.settings;
  await settleLeftovers(client);
  if (!client.clock.inDoubt?.()) await pruneVersions(client, client.clock.now(), versionDays(retention));
  if (!Object.keys(retention).length) return;
  const steps: [keyof Retention, (night: Night, before: number) => unknown][] = [
    ['history_days', dropHistory],
    ['transcript_days', dropTranscripts],
    ['run_days', dropRuns],
    ['case_days', (_, before) => dropCases(client, before)],
    ['file_days', dropFiles],
  ];
  for (const [key, drop] of steps) {
    const days = retention[key] ?? retention.days;
    if (days === undefined || closing.aborted) continue;
    const before = client.clock.now() - days * DAY;
    await drop({ client, search, closing }, before);
    if (key !== 'file_days') await dropCopies(client, before);
  }
  if (!closing.aborted) client.commit(() => setTimer(client, 'purge', '', client.clock.now()));
}
