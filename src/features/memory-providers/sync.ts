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
import { holdsSecret } from '../../core/util/secrets.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { withTimeout } from '../../core/util/timeout.ts';
import { allAudiences, mirrorNotes } from '../memory/index.ts';
import { type Batch, type Connect, explain, type MemoryProvider, nameOf, StillHeld, statusOf } from './provider.ts';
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

const PATIENCE = 2 * MINUTE;
const BACKOFF = { first: 30 * SECOND, max: HOUR };
/** After how many failures waiting people are told of the delay, and a refused batch is skipped. */
const [TELL_AFTER, SKIP_AFTER] = [3, 8];
/** A space that holds messages which have since expired here is rebuilt, but no more often than this. */
const REBUILD_AFTER = 30 * DAY;

interface Work {
  client: Client;
  connect: Connect;
  closing?: AbortSignal;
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
    .filter(({ text }) => text.trim() && !holdsSecret(text))
    .map(({ at, speaker, text }) =>
      clip(oneLine(`${localDate(at, client.settings.timezone)} ${speaker}: ${text}`), MAX_TEXT_CHARS),
    ),
});

const isKept = ({ db }: Client, row: number): boolean =>
  db.select({ id: history.id }).from(history).where(eq(history.id, row)).get() !== undefined;

const turns = new WeakMap<Client, Promise<unknown>>();

/** One request at a time for a client, so that no write overtakes a deletion. */
function inTurn<T>(client: Client, work: () => Promise<T>): Promise<T> {
  const result = (turns.get(client) ?? Promise.resolve()).then(work, work);
  turns.set(client, result);
  return result;
}

const ask = ({ client, connect, closing }: Work, space: Space, use: (provider: MemoryProvider) => Promise<void>) =>
  withTimeout(
    client.clock,
    PATIENCE,
    (signal) => connect(client, settingsFor(client, space), signal).then(use),
    closing,
  );

const latest = (client: Client, space: Space) => allSpaces(client).find(({ name }) => name === space.name) ?? space;

/** Notifies each waiting person once, from the last of the spaces that they wait for. */
function tell(client: Client, space: Space, news: 'delayed' | 'deleted'): void {
  const ahead = allSpaces(client).filter(
    ({ name, state, failures }) =>
      name !== space.name && state === 'retired' && (news === 'deleted' || failures < TELL_AFTER),
  );
  const text = providerMessages[client.settings.language][news](nameOf(space.settings));
  for (const person of latest(client, space).waiting)
    if (!ahead.some(({ waiting }) => waiting.includes(person))) enqueueMessage(client, dmOf(client, person), text);
}

async function erase(work: Work, space: Space): Promise<void> {
  const { client } = work;
  await ask(work, space, (provider) => provider.erase(space.name));
  if (space.state === 'deleted') return removeSpace(client, space);
  client.commit(() => {
    tell(client, space, 'deleted');
    updateSpace(client, space, { state: 'deleted', waiting: [], failures: 0, dueAt: client.clock.now() + HOUR });
  });
}

async function send(work: Work, space: Space, log: Log): Promise<void> {
  const { client } = work;
  const rows = unsentRows(client, space);
  const batch = batchOf(client, rows);
  if (batch.texts.length)
    await ask(work, space, (provider) => provider.add(space.name, batch)).catch((error: unknown) => {
      if (space.failures < SKIP_AFTER || ![400, 413, 422].includes(statusOf(error) ?? 0)) throw error;
      log.error({ client: client.id, rows: batch.source }, 'a memory provider keeps refusing rows, which are left out');
    });
  const firstMessage = space.firstMessage ?? rows.find(({ kind }) => kind === 'asked')?.id;
  updateSpace(client, space, { sentRow: rows.at(-1)?.id, firstMessage, settings: space.settings, failures: 0 });
}

/** The spaces that have work, whether or not it is due yet. */
function outstanding(client: Client): Space[] {
  const halted = haltedUntil(client) > client.clock.now();
  return [
    ...allSpaces(client).filter(({ state }) => state !== 'live'),
    ...(halted ? [] : spacesInUse(client).filter((space) => unsentRows(client, space).length)),
  ];
}

function openSpaces(client: Client, search: Search): void {
  const [settings, now] = [client.settings.memory_provider, client.clock.now()];
  const expired = ({ state, createdAt, firstMessage }: Space) =>
    state === 'live' && now - createdAt > REBUILD_AFTER && firstMessage !== null && !isKept(client, firstMessage);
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
async function advance(work: Work, log: Log): Promise<boolean> {
  const { client, closing } = work;
  const space = outstanding(client).find(({ dueAt }) => dueAt <= client.clock.now());
  if (!space) return false;
  try {
    await (space.state === 'live' ? send(work, space, log) : erase(work, space));
  } catch (error) {
    if (closing?.aborted) return false;
    const why = explain(error, providerMessages.en);
    log.warn({ client: client.id, space: space.name, why }, 'a memory provider failed, and will be tried again');
    // It was retired meanwhile, and its deletion should not wait.
    if (latest(client, space).state !== space.state) return true;
    const failures = space.failures + 1;
    const dueAt = client.clock.now() + backoffDelay(BACKOFF, space.failures);
    client.commit(() => {
      if (failures === TELL_AFTER) tell(client, space, 'delayed');
      updateSpace(client, space, { failures, dueAt });
    });
  }
  return true;
}

export async function syncProviders(work: Work, search: Search, log: Log): Promise<void> {
  const { client, closing } = work;
  openSpaces(client, search);
  while (!closing?.aborted && (await inTurn(client, () => advance(work, log))));
  if (closing?.aborted) return;
  const next = Math.min(...outstanding(client).map(({ dueAt }) => dueAt));
  if (Number.isFinite(next)) client.commit(() => setTimer(client, 'provider', 'retry', next));
}

/** Deletes all that any provider holds for a client, now. It throws `StillHeld` if something is left. */
export function eraseEverySpace(work: Work): Promise<void> {
  const { client } = work;
  const words = providerMessages[client.settings.language];
  // The client is being erased, so its rows must not be sent again meanwhile.
  if (client.settings.memory_provider) setState(client, HALTED, String(client.clock.now() + HOUR));
  return inTurn(client, async () => {
    const spaces = allSpaces(client);
    retireSpaces(client, spaces);
    const problems = new Map<string, string>();
    for (const [index, space] of spaces.entries()) {
      if (problems.has(space.place)) continue;
      const left = spaces.slice(index).flatMap(({ place, name }) => (place === space.place ? name : []));
      await erase(work, { ...space, state: 'retired' }).catch((error: unknown) =>
        problems.set(space.place, words.notErased(nameOf(space.settings), explain(error, words), left.join(', '))),
      );
    }
    if (problems.size) throw new StillHeld([...problems.values()].join('\n'));
  });
}
