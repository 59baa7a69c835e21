// Turns a signed delivery into a firing. It is answered with 2xx only once that is stored, or if no run is wanted.
import { z } from 'zod';
import type { Client } from '../../core/clients/client.ts';
import type { ClientRegistry } from '../../core/clients/registry.ts';
import type { Response } from '../../core/http/server.ts';
import { findSeen, firstTime } from '../../core/store/state.ts';
import { MINUTE, SECOND } from '../../core/util/clock.ts';
import { reaches } from '../github/access.ts';
import { addFiring } from '../schedules/firings.ts';
import { getSchedule, type Schedule } from '../schedules/schedules.ts';
import { isWanted, materialOf, readEvent } from './event.ts';
import { deliveryKey, newSecret, secretOf } from './secrets.ts';
import { type Delivery, type Signed, verify } from './signature.ts';

const PATH = /^\/hooks\/([\da-f]+)\/([\da-f]+)\/?$/;
const FROM_REPOSITORY = z.object({ repository: z.object({ full_name: z.string() }) });
const RUNS_A_MINUTE = 30;

const UNKNOWN: Response = { status: 404, body: 'No such webhook, or a wrong or stale signature.' };
const later = (body: string): Response => ({ status: 429, body, headers: { 'retry-after': String(MINUTE / SECOND) } });

export const AWAY: Response = { status: 503, body: 'Try again shortly.', headers: { 'retry-after': '30' } };

/** To the shard that has the client's secret and database. */
type Forward = (shard: string, path: string, delivery: Delivery) => Response | Promise<Response>;

export class Hooks {
  readonly #registry: ClientRegistry;
  /** The last minute's wanted events. Unsigned and filtered ones use up nothing, so they cannot crowd these out. */
  #recent: { hook: string; at: number }[] = [];

  readonly #forward: Forward;

  constructor(registry: ClientRegistry, forward: Forward = () => AWAY) {
    this.#forward = forward;
    this.#registry = registry;
  }

  receive(path: string, delivery: Delivery): Response | Promise<Response> {
    const registry = this.#registry;
    const [, owner = '', id = ''] = PATH.exec(path) ?? [];
    const client = registry.clientOfToken(owner);
    if (client && registry.placement.isMoving(client.id)) return AWAY;
    // The gateway knows this client, so it has just left. A 404 would not be tried again.
    if (!client && registry.placement.isWorker) return AWAY;
    if (client?.standIn) return this.#forward(registry.placement.of(client.id), path, delivery);
    // An unknown hook is checked too, against a secret that nobody has.
    const signed = verify(delivery, (client && secretOf(client, id)) || newSecret(), registry.clock.now());
    if (!client || !signed) return UNKNOWN;
    const schedule = getSchedule(client, id);
    // Even if nothing is stored, the worker must learn that the database is open, to close it again.
    registry.onCommit(client.id);
    return schedule ? this.#admit(client, schedule, signed, delivery) : UNKNOWN;
  }

  #admit(client: Client, schedule: Schedule, { sender, marks }: Signed, delivery: Delivery): Response {
    const { source } = schedule.plan;
    if (source.kind !== 'webhook' || source.sender !== sender) return UNKNOWN;
    if (schedule.state !== 'active') return { status: 409, body: 'This webhook is paused.' };
    const event = readEvent(delivery, sender);
    if (!event) return { status: 400, body: 'This needs an X-GitHub-Event header and a JSON payload.' };
    if (sender === 'github' && event.name === 'ping') return { status: 200, body: 'Pong.' };
    if (sender === 'github' && !this.#mayHear(client, event.payload))
      return { status: 200, body: "Ignored: the repository is not under this client's github.repositories." };
    if (!isWanted(source, event)) return { status: 200, body: 'Ignored: the filter leaves it out.' };
    const keys = marks.map((mark) => deliveryKey(schedule.id, mark));
    if (keys.some((key) => findSeen(client, key))) return { status: 200, body: 'Already received.' };
    if (!this.#withinRate(schedule.id)) return later(`More than ${RUNS_A_MINUTE} events in a minute.`);
    const material = materialOf(source, event);
    return client.commit(() => {
      // A refused delivery is not marked as seen, so its retry counts as new.
      if (addFiring(client, schedule, { trigger: 'event', material })?.state !== 'queued')
        return later('Too many events are waiting.');
      for (const key of keys) firstTime(client, key);
      return { status: 202, body: 'Accepted.' };
    });
  }

  /** An organisation's webhook sends the events of all its repositories, which may be several clients'. */
  #mayHear(client: Client, payload: unknown): boolean {
    const name = FROM_REPOSITORY.safeParse(payload).data?.repository.full_name;
    if (!name) return true;
    if (client.settings.github.repositories.length) return reaches(client, name);
    return ![...this.#registry.settings.clients.values()].some((settings) => reaches({ settings }, name));
  }

  #withinRate(hook: string): boolean {
    const now = this.#registry.clock.now();
    this.#recent = this.#recent.filter(({ at }) => Math.abs(now - at) < MINUTE);
    if (this.#recent.filter((one) => one.hook === hook).length >= RUNS_A_MINUTE) return false;
    this.#recent.push({ hook, at: now });
    return true;
  }
}
