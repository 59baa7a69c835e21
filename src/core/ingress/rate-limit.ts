// Limits for each person. Messages are limited by how many are waiting and not by their rate, because after an outage a
// platform delivers its backlog at once. Call these inside a transaction.
import { sql } from 'drizzle-orm';
import type { MessageEvent } from '../chat/events.ts';
import type { CommandInvocation } from '../chat/inbox.ts';
import type { Client } from '../clients/client.ts';
import { sendReply } from '../commands/command.ts';
import { limitMessages } from '../messages/limits.ts';
import { inbox } from '../store/client-schema.ts';
import { given, prepared } from '../store/prepared.ts';
import { firstTimeIn, getState, setState } from '../store/state.ts';
import { MINUTE } from '../util/clock.ts';

export const MAX_MESSAGE = 400_000;
export const MAX_WAITING = 2000;
export const COMMANDS_A_MINUTE = 300;

const count = { rows: sql<number>`count(*)` };
const allWaiting = prepared((db) => db.select(count).from(inbox));
const waitingFrom = prepared((db) =>
  db
    .select(count)
    .from(inbox)
    .where(sql`${inbox.item} ->> '$.event.sender.id' = ${given('person')}`),
);

const hasTooManyWaiting = (client: Client, person: string): boolean =>
  // The total is cheap to count, and is nearly always below the limit.
  (allWaiting(client).get()?.rows ?? 0) >= MAX_WAITING &&
  (waitingFrom(client).get({ person })?.rows ?? 0) >= MAX_WAITING;

function countCommand(client: Client, person: string): number {
  const minute = Math.floor(client.clock.now() / MINUTE);
  const [then, counts]: [number, Record<string, number>] = JSON.parse(getState(client, 'commands') ?? '[0,{}]');
  const current = then === minute ? counts : {};
  const total = (current[person] ?? 0) + 1;
  setState(client, 'commands', JSON.stringify([minute, { ...current, [person]: total }]));
  return total;
}

/** Returns true if the event exceeds a limit. The sender is told, at most once a minute during a flood. */
export function refuseIfRateLimited(client: Client, event: MessageEvent | CommandInvocation): boolean {
  const messages = limitMessages[client.settings.language];
  const person = event.sender.id;
  if ((event.kind === 'message' ? event.text : event.args).length > MAX_MESSAGE) {
    sendReply(client, event, messages.tooLong(MAX_MESSAGE), true);
    return true;
  }
  const flood =
    event.kind === 'message'
      ? hasTooManyWaiting(client, person) && messages.tooManyWaiting(MAX_WAITING)
      : event.name !== 'stop' &&
        countCommand(client, person) > COMMANDS_A_MINUTE &&
        messages.tooManyCommands(COMMANDS_A_MINUTE);
  if (flood && firstTimeIn(client, `flood:${event.kind}:${person}`, MINUTE)) sendReply(client, event, flood, true);
  return Boolean(flood);
}
