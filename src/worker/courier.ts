// Delivers outbox rows: in order within a place, and side by side across places.
import { eq, isNotNull } from 'drizzle-orm';
import { DAY, SECOND } from '../base/clock.ts';
import { messageOf } from '../base/errors.ts';
import { type Platform, platformOf, TERMINAL } from '../base/ids.ts';
import type { Log } from '../base/log.ts';
import { literal } from '../base/text.ts';
import { gatewayWording } from '../base/wording/gateway.ts';
import { limitWording } from '../base/wording/limits.ts';
import { type Channel, SendError } from '../channels/channel.ts';
import type { Directory } from '../clients/directory.ts';
import { operatorPlaces } from '../clients/roles.ts';
import { pauseAndTell } from '../schedules/results.ts';
import { allSchedules } from '../schedules/schedules.ts';
import { outbox } from '../store/common-schema.ts';
import { INSTALL, type Store } from '../store/database.ts';
import { type OutboxRow, say } from '../store/outbox.ts';
import { given, prepared } from '../store/prepared.ts';
import { firstTimeIn } from '../store/state.ts';
import { NEVER, type Outlook, Tasks } from './tasks.ts';
import { changeRow, finish, transmit } from './transmit.ts';

const LONGEST_BACKOFF = 30 * SECOND;
const GIVE_UP_AFTER = 3 * DAY;

const undelivered = prepared((db) => {
  const { id, channel, thread, dueAt } = outbox;
  return db.select({ id, channel, thread, dueAt }).from(outbox).where(isNotNull(dueAt));
});

const rowById = prepared((db) =>
  db
    .select()
    .from(outbox)
    .where(eq(outbox.id, given('id'))),
);

export class Courier {
  readonly tasks: Tasks;
  readonly #directory: Directory;
  readonly #channels: ReadonlyMap<Platform, Channel>;
  readonly #log: Log;

  constructor(
    directory: Directory,
    channels: ReadonlyMap<Platform, Channel>,
    log: Log,
    onIdle: (store: string) => void,
  ) {
    this.#directory = directory;
    this.#channels = channels;
    this.#log = log;
    this.tasks = new Tasks(directory.clock, log, onIdle);
  }

  attend(store: Store): Outlook {
    const now = store.clock.now();
    const waiting = undelivered(store).all();
    const places = new Set<string>();
    let next = NEVER;
    for (const head of waiting.sort((a, b) => a.id - b.id)) {
      const place = `${head.channel} ${head.thread}`;
      const adapter = this.#channels.get(platformOf(head.channel));
      if (!adapter || places.has(place)) continue;
      places.add(place);
      if (head.dueAt !== null && head.dueAt > now) next = Math.min(next, head.dueAt);
      else this.tasks.start(store.id, place, () => this.#deliver(store, adapter, head.id));
    }
    return { busy: waiting.length > 0, next };
  }

  async #deliver(store: Store, channel: Channel, id: number): Promise<void> {
    const row = rowById(store).get({ id });
    if (!row) return;
    const { language } = this.#directory.client(store.id)?.settings ?? this.#directory.settings.install;
    try {
      await transmit(store, channel, row, gatewayWording[language].possibleRepeat);
    } catch (error) {
      this.#fail(store, row, error);
    }
  }

  #fail(store: Store, row: OutboxRow, error: unknown): void {
    const now = store.clock.now();
    const { failure, retryAfterMs } =
      error instanceof SendError ? error : { failure: 'unknown', retryAfterMs: undefined };
    const update = (change: Partial<OutboxRow>) => changeRow(store, row.id, change);
    if (row.channel !== TERMINAL)
      this.#log.warn({ err: error, failure, channel: row.channel }, 'a message was not delivered');

    if (failure === 'refused' && row.post?.fallback) update({ post: { text: row.post.fallback } });
    else if (failure !== 'refused' && now - row.changedAt < GIVE_UP_AFTER) {
      const wait = retryAfterMs ?? Math.min(250 * 2 ** row.failures, LONGEST_BACKOFF);
      update({ dueAt: now + Math.ceil(wait), failures: row.failures + 1 });
    } else {
      finish(store, row);
      if (error instanceof SendError && error.barred && !row.post?.onlyFor) this.#pauseSchedules(store, row);
      // The operators' own notices are in the install's outbox, and a failure there must not cause another.
      if (store.id !== INSTALL && !row.post?.onlyFor && row.channel !== TERMINAL) this.#tellOperators(row, error);
    }
  }

  /** Each further run would be paid for and reach nobody. */
  #pauseSchedules(store: Store, { channel }: OutboxRow): void {
    const client = this.#directory.client(store.id);
    client?.commit(() => {
      for (const schedule of allSchedules(client)) {
        if (schedule.state === 'active' && schedule.plan.destination.channel === channel)
          pauseAndTell(client, schedule, limitWording[client.settings.language].barred);
      }
    });
  }

  #tellOperators({ channel }: OutboxRow, error: unknown): void {
    const { install, settings } = this.#directory;
    const notice = gatewayWording[settings.install.language].undeliverable(channel, literal(messageOf(error)));
    const elsewhere = operatorPlaces(settings.install).filter((place) => place.channel !== channel);
    const places = elsewhere.length ? elsewhere : operatorPlaces({ ...settings.install, review_channel: undefined });
    install.commit(() => {
      if (firstTimeIn(install, `undeliverable:${channel}`, DAY))
        for (const place of places) say(install, place, notice);
    });
  }
}
