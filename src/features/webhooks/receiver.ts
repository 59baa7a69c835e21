// Turns a signed delivery into a firing. It is answered with 2xx only once that is stored, or if no run is wanted.
import { z } from 'zod';
import type { AdminApp } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { type HttpHost, textResponse } from '../../core/http/route.ts';
import { findSeen, firstTime } from '../../core/store/state.ts';
import { MINUTE, SECOND } from '../../core/util/clock.ts';
import { reaches } from '../github/index.ts';
import { addFiring, getSchedule, type Schedule } from '../schedules/index.ts';
import { isWanted, materialOf, readEvent } from './event.ts';
import { deliveryKey, newSecret, secretOf } from './secrets.ts';
import { type Delivery, type Signed, verify } from './signature.ts';

const PATH = /^\/hooks\/([\da-f]+)\/([\da-f]+)\/?$/;
const FROM_REPOSITORY = z.object({ repository: z.object({ full_name: z.string() }) });
const RUNS_A_MINUTE = 30;

const unknown = () => textResponse(404, 'No such webhook, or a wrong or stale signature.');
const later = (body: string) => textResponse(429, body, { 'retry-after': String(MINUTE / SECOND) });
const away = () => textResponse(503, 'Try again shortly.', { 'retry-after': '30' });

export class Hooks {
  /** The last minute's wanted events. Unsigned and filtered ones use up nothing, so they cannot crowd these out. */
  #recent: { hook: string; at: number }[] = [];

  constructor(
    private readonly app: AdminApp,
    private readonly forward?: HttpHost['forward'],
  ) {}

  async receive(request: Request): Promise<Response> {
    const delivery = { headers: request.headers, body: Buffer.from(await request.arrayBuffer()) };
    const { app } = this;
    const [, owner = '', id = ''] = PATH.exec(new URL(request.url).pathname) ?? [];
    const client = app.clientOfToken(owner);
    if (client && app.placement.isMoving(client.id)) return away();
    // The gateway knows this client, so it has just left. A 404 would not be tried again.
    if (!client && app.placement.isWorker) return away();
    if (client?.standIn) {
      const copy = new Request(request.url, { method: 'POST', ...delivery });
      return (await this.forward?.(app.placement.of(client.id), copy)) ?? away();
    }
    // An unknown hook is checked too, against a secret that nobody has.
    const signed = verify(delivery, (client && secretOf(client, id)) || newSecret(), app.clock.now());
    if (!client || !signed) return unknown();
    const schedule = getSchedule(client, id);
    // Even if nothing is stored, the worker must learn that the database is open, to close it again.
    app.onCommit(client.id);
    return schedule ? this.#admit(client, schedule, signed, delivery) : unknown();
  }

  #admit(client: Client, schedule: Schedule, { sender, marks }: Signed, delivery: Delivery): Response {
    const { source } = schedule.plan;
    if (source.kind !== 'webhook' || source.sender !== sender) return unknown();
    if (schedule.state !== 'active') return textResponse(409, 'This webhook is paused.');
    const event = readEvent(delivery, sender);
    if (!event) return textResponse(400, 'This needs an X-GitHub-Event header and a JSON payload.');
    if (sender === 'github' && event.name === 'ping') return textResponse(200, 'Pong.');
    if (sender === 'github' && !this.#mayHear(client, event.payload))
      return textResponse(200, "Ignored: the repository is not under this client's github.repositories.");
    if (!isWanted(source, event)) return textResponse(200, 'Ignored: the filter leaves it out.');
    const keys = marks.map((mark) => deliveryKey(schedule.id, mark));
    if (keys.some((key) => findSeen(client, key))) return textResponse(200, 'Already received.');
    if (!this.#withinRate(schedule.id)) return later(`More than ${RUNS_A_MINUTE} events in a minute.`);
    const material = materialOf(source, event);
    return client.commit(() => {
      // A refused delivery is not marked as seen, so its retry counts as new.
      if (addFiring(client, schedule, { trigger: 'event', material })?.state !== 'queued')
        return later('Too many events are waiting.');
      for (const key of keys) firstTime(client, key);
      return textResponse(202, 'Accepted.');
    });
  }

  /** An organisation's webhook sends the events of all its repositories, which may be several clients'. */
  #mayHear(client: Client, payload: unknown): boolean {
    const name = FROM_REPOSITORY.safeParse(payload).data?.repository.full_name;
    if (!name) return true;
    if (client.settings.github.repositories.length) return reaches(client, name);
    return ![...this.app.settings.clients.values()].some((settings) => reaches({ settings }, name));
  }

  #withinRate(hook: string): boolean {
    const now = this.app.clock.now();
    this.#recent = this.#recent.filter(({ at }) => Math.abs(now - at) < MINUTE);
    if (this.#recent.filter((one) => one.hook === hook).length >= RUNS_A_MINUTE) return false;
    this.#recent.push({ hook, at: now });
    return true;
  }
}
