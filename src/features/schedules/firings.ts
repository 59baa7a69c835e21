// A schedule's firings run one at a time, in order. Call these inside a transaction.
import { and, desc, eq, inArray, lt, ne, notInArray } from 'drizzle-orm';
import type { Client } from '../../core/clients/client.ts';
import { given, prepared, preparedFor, updater } from '../../core/store/prepared.ts';
import { setTimer } from '../../core/store/timers.ts';
import { newId, sha256 } from '../../core/util/ids.ts';
import { firings, type Plan } from './tables.ts';

export type Firing = typeof firings.$inferSelect;

const OPEN: Firing['state'][] = ['queued', 'running'];
/** How many may queue behind the current firing, so that a run blocked for days builds no backlog. */
const MAX_WAITING = { due: 1, manual: 1, dry: 1, event: 20 };
const MAX_KEPT = 100;

const ofSchedule = eq(firings.schedule, given('schedule'));
const byId = prepared((db) =>
  db
    .select()
    .from(firings)
    .where(eq(firings.id, given('id'))),
);
const stillOpen = prepared((db) =>
  db
    .select()
    .from(firings)
    .where(and(ofSchedule, inArray(firings.state, OPEN)))
    .orderBy(firings.id),
);
const latest = prepared((db) =>
  db.select().from(firings).where(ofSchedule).orderBy(desc(firings.id)).limit(given('limit')),
);

const insert = preparedFor((db, row: typeof firings.$inferInsert) =>
  db.insert(firings).values(row).onConflictDoNothing().returning(),
);
const changeFiring = updater(firings, firings.id);
const lastKept = prepared((db) =>
  db
    .select({ id: firings.id })
    .from(firings)
    .where(ofSchedule)
    .orderBy(desc(firings.id))
    .limit(1)
    .offset(MAX_KEPT - 1),
);

export const getFiring = (client: Client, id: number): Firing | undefined => byId(client).get({ id });

/** Deterministic, so that a restored home can check whether the original already posted this run's result. */
export const runIdFor = ({ schedule, dueAt }: Firing): string => sha256(`${schedule} ${dueAt}`).slice(0, 20);

export const openFirings = (client: Client, schedule: string): Firing[] => stillOpen(client).all({ schedule });

/** The latest first. */
export const firingsOf = (client: Client, schedule: string, limit: number): Firing[] =>
  latest(client).all({ schedule, limit });

export function updateFiring(client: Client, firing: Firing, change: Partial<Firing>): void {
  changeFiring(client, firing.id, change);
  Object.assign(firing, change);
}

export function deleteEndedFirings(client: Client, schedule: string): void {
  client.db
    .delete(firings)
    .where(and(eq(firings.schedule, schedule), ne(firings.state, 'running')))
    .run();
}

/** Sets a timer that makes the worker start the schedule's next firing. */
export const wakeQueue = (client: Client, schedule: string, afterMs = 0): void =>
  setTimer(client, 'firing', `${schedule}:${newId()}`, client.clock.now() + afterMs);

type Target = { id: string; plan: Plan };
type Occasion = Pick<Firing, 'trigger'> & Partial<Pick<Firing, 'occasion' | 'dueAt' | 'late' | 'material' | 'replyTo'>>;

/** Returns undefined for a duplicate occasion. If the queue is full, the firing is recorded as skipped. */
export function addFiring(client: Client, { id, plan }: Target, occasion: Occasion): Firing | undefined {
  const now = client.clock.now();
  // A due firing that has not started covers later due times too, even at the head of the queue.
  const waiting = openFirings(client, id).filter(
    ({ trigger, state }, place) => trigger === occasion.trigger && (trigger === 'due' ? state === 'queued' : place > 0),
  );
  const skipped =
    waiting.length >= MAX_WAITING[occasion.trigger] && ({ state: 'skipped', material: null, endedAt: now } as const);
  const defaults = { schedule: id, plan, occasion: newId(), dueAt: now, state: 'queued' } as const;
  const row = { ...defaults, ...occasion, ...skipped };
  const firing = insert(client, row).get(row);
  const oldestKept = lastKept(client).get({ schedule: id })?.id;
  if (oldestKept)
    client.db
      .delete(firings)
      .where(and(eq(firings.schedule, id), lt(firings.id, oldestKept), notInArray(firings.state, OPEN)))
      .run();
  if (firing && !skipped) wakeQueue(client, id);
  return firing;
}

/** Tracks the sources that a run failed to read, so that its result lists them whatever the model writes. */
export function recordSourceRead(client: Client, id: number, source: string, wasRead: boolean): void {
  const firing = getFiring(client, id);
  if (!firing || firing.unread.includes(source) !== wasRead) return;
  const unread = wasRead ? firing.unread.filter((one) => one !== source) : [...firing.unread, source];
  updateFiring(client, firing, { unread });
}
