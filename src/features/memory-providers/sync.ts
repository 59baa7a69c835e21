// Syncs a client's providers with its history. It runs from a timer, never during a reply, and deletions go first.

import { and, eq, gt, gte, inArray, notBetween, notLike, or } from 'drizzle-orm';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { dmOf } from '../../core/clients/roles.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import type { Search } from '../../core/search/search.ts';
import { history } from '../../core/store/client-schema.ts';
import type { HistoryRow } from '../../core/store/history.ts';
import { enqueueMessage } from '../../core/store/outbox.ts';
import { setState } from '../../core/store/state.ts';
import { setTimer } from '../../core/store/timers.ts';
import { backoffDelay } from '../../core/util/backoff.ts';
import { DAY, HOUR, localDate, MINUTE, SECOND } from '../../core/util/clock.ts';
import type { Log } from '../../core/util/log.ts';
import { containsSecret } from '../../core/util/secrets.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { withTimeout } from '../../core/util/timeout.ts';
import { allAudiences, mirrorNotes } from '../memory/index.ts';
import {
  type Batch,
  type Connect,
  explainError,
  type MemoryProvider,
  NotErased,
  nameOf,
  statusOf,
} from './provider.ts';
import {
  addSpace,
  allSpaces,
  HALTED,
  haltedUntil,
  removeSpace,
  retireSpaces,
  type Space,
  sendingSince,
  serves,
  settingsFor,
  spacesInUse,
  updateSpace,
  withheld,
} from './spaces.ts';

const REQUEST_TIMEOUT = 2 * MINUTE;
const BACKOFF = { first: 30 * SECOND, max: HOUR };
/** After how many failures waiting people are told of the delay, and a refused batch is skipped. */
const [NOTIFY_AFTER, SKIP_AFTER] = [3, 8];
/** A space that holds messages which have since expired here is rebuilt, but no more often than this. */
const REBUILD_AFTER = 30 * DAY;

interface SyncContext {
  client: Client;
  connect: Connect;
  signal?: AbortSignal;
}

const BATCH_ROWS = 20;
const MAX_TEXT_CHARS = 4000;

function audiencesOf(client: Client): Audience[] {
  const { audience, kind } = history;
  const inHistory = client.db.selectDistinct({ audience }).from(history).where(eq(kind, 'asked')).all();
  return [...new Set([...allAudiences(client), ...inHistory.map((row) => row.audience)])];
}

/** A provider is sent what people wrote to the bot, and memory entries. Never outside text or the bot's answers. */
function unsentRows(client: Client, space: Pick<Space, 'audience' | 'sentRow' | 'settings'>): HistoryRow[] {
  const { audience, sentRow, settings } = space;
  const message = and(eq(history.kind, 'asked'), gte(history.at, sendingSince(client, settings)));
  // state.md is left out, since it changes with every review.
  const entry = and(inArray(history.kind, ['fact', 'note', 'past']), notLike(history.thread, '%/state.md'));
  const allowed = withheld(client, audience).map(([first, last]) => notBetween(history.id, first, last));
  const fresh = and(gt(history.id, sentRow), eq(history.audience, audience), eq(history.untrusted, false));
  return client.db
    .select()
    .from(history)
    .where(and(fresh, or(message, entry), ...allowed))
    .orderBy(history.id)
    .limit(BATCH_ROWS)
    .all();
}

const batchOf = (client: Client, rows: HistoryRow[]): Batch => ({
  source: `${rows[0]?.id}-${rows.at(-1)?.id}`,
  texts: rows
    .filter(({ text }) => text.trim() && !containsSecret(text))
    .map(({ at, speaker, text }) =>
      clip(oneLine(`${localDate(at, client.settings.timezone)} ${speaker}: ${text}`), MAX_TEXT_CHARS),
    ),
});

const rowExists = ({ db }: Client, row: number): boolean =>
  db.select({ id: history.id }).from(history).where(eq(history.id, row)).get() !== undefined;

const queues = new WeakMap<Client, Promise<unknown>>();

/** One request at a time for a client, so that no write overtakes a deletion. */
function runSerially<T>(client: Client, work: () => Promise<T>): Promise<T> {
  const result = (queues.get(client) ?? Promise.resolve()).then(work, work);
  queues.set(client, result);
  return result;
}

function withProvider(context: SyncContext, space: Space, use: (provider: MemoryProvider) => Promise<void>) {
  const { client, connect } = context;
  const request = (signal: AbortSignal) => connect(client, settingsFor(client, space), signal).then(use);
  return withTimeout(client.clock, REQUEST_TIMEOUT, request, context.signal);
}

const reloadSpace = (client: Client, space: Space) =>
  allSpaces(client).find(({ name }) => name === space.name) ?? space;

/** Notifies each waiting person once, from the last of the spaces that they wait for. */
function notifyWaiting(client: Client, space: Space, news: 'delayed' | 'deleted'): void {
  const ahead = allSpaces(client).filter(
    ({ name, state, failures }) =>
      name !== space.name && state === 'retired' && (news === 'deleted' || failures < NOTIFY_AFTER),
  );
  const text = providerMessages[client.settings.language][news](nameOf(space.settings));
  for (const person of reloadSpace(client, space).waiting)
    if (!ahead.some(({ waiting }) => waiting.includes(person))) enqueueMessage(client, dmOf(client, person), text);
}

async function erase(context: SyncContext, space: Space): Promise<void> {
  const { client } = context;
  await withProvider(context, space, (provider) => provider.erase(space.name));
  if (space.state === 'deleted') return removeSpace(client, space);
  client.commit(() => {
    notifyWaiting(client, space, 'deleted');
    updateSpace(client, space, { state: 'deleted', waiting: [], failures: 0, dueAt: client.clock.now() + HOUR });
  });
}

async function send(context: SyncContext, space: Space, log: Log): Promise<void> {
  const { client } = context;
  const rows = unsentRows(client, space);
  const batch = batchOf(client, rows);
  if (batch.texts.length)
    await withProvider(context, space, (provider) => provider.add(space.name, batch)).catch((error: unknown) => {
      if (space.failures < SKIP_AFTER || ![400, 413, 422].includes(statusOf(error) ?? 0)) throw error;
      log.error({ client: client.id, rows: batch.source }, 'a memory provider keeps refusing rows, which are left out');
    });
  const firstMessage = space.firstMessage ?? rows.find(({ kind }) => kind === 'asked')?.id;
  updateSpace(client, space, { sentRow: rows.at(-1)?.id, firstMessage, settings: space.settings, failures: 0 });
}

/** The spaces that have work, whether or not it is due yet. */
function spacesWithWork(client: Client): Space[] {
  const halted = haltedUntil(client) > client.clock.now();
  return [
    ...allSpaces(client).filter(({ state }) => state !== 'live'),
    ...(halted ? [] : spacesInUse(client).filter((space) => unsentRows(client, space).length)),
  ];
}

function openSpaces(client: Client, search: Search): void {
  const [settings, now] = [client.settings.memory_provider, client.clock.now()];
  const expired = ({ state, createdAt, firstMessage }: Space) =>
    state === 'live' && now - createdAt > REBUILD_AFTER && firstMessage !== null && !rowExists(client, firstMessage);
  const stale = allSpaces(client).filter(expired);
  if (stale.length) retireSpaces(client, stale);
  if (!settings || haltedUntil(client) > now) return;
  const audiences = audiencesOf(client).filter((audience) => serves(settings, audience));
  mirrorNotes(client, search, audiences);
  const open = spacesInUse(client).map(({ audience }) => audience);
  for (const audience of audiences)
    if (!open.includes(audience) && unsentRows(client, { audience, sentRow: 0, settings }).length)
      addSpace(client, settings, audience);
}

/** Sends or deletes for one space. False if nothing was due. */
async function syncNextSpace(context: SyncContext, log: Log): Promise<boolean> {
  const { client, signal } = context;
  const space = spacesWithWork(client).find(({ dueAt }) => dueAt <= client.clock.now());
  if (!space) return false;
  try {
    await (space.state === 'live' ? send(context, space, log) : erase(context, space));
  } catch (error) {
    if (signal?.aborted) return false;
    const why = explainError(error, providerMessages.en);
    log.warn({ client: client.id, space: space.name, why }, 'a memory provider failed, and will be tried again');
    // It was retired meanwhile, and its deletion should not wait.
    if (reloadSpace(client, space).state !== space.state) return true;
    const failures = space.failures + 1;
    const dueAt = client.clock.now() + backoffDelay(BACKOFF, space.failures);
    client.commit(() => {
      if (failures === NOTIFY_AFTER) notifyWaiting(client, space, 'delayed');
      updateSpace(client, space, { failures, dueAt });
    });
  }
  return true;
}

export async function syncProviders(context: SyncContext, search: Search, log: Log): Promise<void> {
  const { client, signal } = context;
  openSpaces(client, search);
  while (!signal?.aborted && (await runSerially(client, () => syncNextSpace(context, log))));
  if (signal?.aborted) return;
  const next = Math.min(...spacesWithWork(client).map(({ dueAt }) => dueAt));
  if (Number.isFinite(next)) client.commit(() => setTimer(client, 'provider', 'retry', next));
}

/** Deletes all that any provider holds for a client, now. It throws `NotErased` if something is left. */
export function eraseEverySpace(context: SyncContext): Promise<void> {
  const { client } = context;
  const messages = providerMessages[client.settings.language];
  // The client is being erased, so its rows must not be sent again meanwhile.
  if (client.settings.memory_provider) setState(client, HALTED, String(client.clock.now() + HOUR));
  return runSerially(client, async () => {
    const spaces = allSpaces(client);
    retireSpaces(client, spaces);
    const problems = new Map<string, string>();
    for (const [index, space] of spaces.entries()) {
      if (problems.has(space.place)) continue;
      const left = spaces.slice(index).flatMap(({ place, name }) => (place === space.place ? name : []));
      await erase(context, { ...space, state: 'retired' }).catch((error: unknown) => {
        const why = explainError(error, messages);
        problems.set(space.place, messages.notErased(nameOf(space.settings), why, left.join(', ')));
      });
    }
    if (problems.size) throw new NotErased([...problems.values()].join('\n'));
  });
}
