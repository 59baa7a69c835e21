// A provider holds only a copy, in one space for each audience. It may reword and merge what it is sent, so nothing
// is deleted piece by piece: the whole space is retired, and a new one is filled from the rows that remain.

import path from 'node:path';
import { eq, gt } from 'drizzle-orm';
import { type Audience, audienceKind } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { MemoryProviderSettings } from '../../core/config/settings.ts';
import type { ClockRollback } from '../../core/store/guarded-clock.ts';
import { getState, setState } from '../../core/store/state.ts';
import { setTimer } from '../../core/store/timers.ts';
import { SECOND } from '../../core/util/clock.ts';
import { type Address, newId, sha256 } from '../../core/util/ids.ts';
import { nameOf } from './provider.ts';
import { providerSpaces } from './tables.ts';

export type Space = typeof providerSpaces.$inferSelect & { settings: MemoryProviderSettings };

/** Sends wait for the next multiple of this, so a burst is one request and a busy chat cannot delay them for ever. */
const SEND_INTERVAL = 10 * SECOND;

/** Differs for a copied home or client, which so never uses the original's spaces. A rename does not change it. */
const locationDigest = ({ folder, stableId }: Client, { kind, url, server }: MemoryProviderSettings): string =>
  sha256(
    JSON.stringify([path.resolve(folder, '..', stableId), kind, url, server?.url, server?.command, server?.args]),
  ).slice(0, 16);

export const allSpaces = (client: Client): Space[] => client.db.select().from(providerSpaces).all() as Space[];

export const serves = (settings: MemoryProviderSettings, audience: Audience): boolean =>
  settings.direct_messages !== false || audienceKind(audience) !== 'private';

/** The live spaces at the client's current provider, with its current settings. */
export function spacesInUse(client: Client): Space[] {
  const settings = client.settings.memory_provider;
  if (!settings) return [];
  const here = locationDigest(client, settings);
  return allSpaces(client)
    .filter(({ state, place, audience }) => state === 'live' && place === here && serves(settings, audience))
    .map((space) => ({ ...space, settings }));
}

/** Prefers the client's current settings if the provider is the same, since they may name a newer key. */
export function settingsFor(client: Client, space: Space): MemoryProviderSettings {
  const present = client.settings.memory_provider;
  return present && locationDigest(client, present) === space.place ? present : space.settings;
}

export function addSpace(client: Client, settings: MemoryProviderSettings, audience: Audience): Space {
  const name = `steward-${client.id.replace(/[^\w-]/g, '').slice(0, 24)}-${audienceKind(audience)}-${newId()}`;
  const row = { name, audience, settings, place: locationDigest(client, settings), createdAt: client.clock.now() };
  return client.commit(() =>
    client.db
      .insert(providerSpaces)
      .values({ ...row, state: 'live', waiting: [] })
      .returning()
      .get(),
  ) as Space;
}

export function updateSpace(client: Client, { name }: Space, values: Partial<Space>): void {
  client.commit(() => client.db.update(providerSpaces).set(values).where(eq(providerSpaces.name, name)).run());
}

export function removeSpace(client: Client, { name }: Space): void {
  client.commit(() => client.db.delete(providerSpaces).where(eq(providerSpaces.name, name)).run());
}

export const namesOf = (spaces: Space[]): string =>
  [...new Set(spaces.map(({ settings }) => nameOf(settings)))].join(', ');

/** The undeleted spaces of these audiences, including those at a provider that the client no longer uses. */
export const spacesHolding = (client: Client, audiences: Audience[]): Space[] =>
  allSpaces(client).filter(({ audience, state }) => state !== 'deleted' && audiences.includes(audience));

/** A retired space is never read again, and is deleted as soon as the provider can be reached. */
export function retireSpaces(client: Client, spaces: Space[], person?: Address): void {
  client.commit(() => {
    for (const space of spaces) {
      const waiting = [...new Set([...space.waiting, ...(person ? [person] : [])])];
      updateSpace(client, space, { state: 'retired', waiting, failures: 0, dueAt: 0 });
    }
    if (spaces.length) setTimer(client, 'provider', '', client.clock.now());
  });
}

/** Messages from before the client chose this provider are not sent to it. */
export function sendingSince(client: Client, settings: MemoryProviderSettings, first = client.clock.now()): number {
  const key = `provider:since:${settings.kind}`;
  if (!getState(client, key)) setState(client, key, String(first));
  return Number(getState(client, key));
}

/** Call it in the transaction that stores a message written at `at`, or that changes memory. */
export function sendSoon(client: Client, at?: number): void {
  const settings = client.settings.memory_provider;
  if (!settings) return;
  sendingSince(client, settings, at);
  setTimer(client, 'provider', 'send', (Math.floor(client.clock.now() / SEND_INTERVAL) + 1) * SEND_INTERVAL);
}

const withheldKey = (audience: Audience) => `provider:withheld:${audience}`;

/** Ranges of history rows from which a provider derived something that a person then erased. */
export const withheld = (client: Client, audience: Audience): [number, number][] =>
  JSON.parse(getState(client, withheldKey(audience)) ?? '[]');

export function withhold(client: Client, audience: Audience, source: string): void {
  const ranges = [...withheld(client, audience), source.split('-').map(Number)];
  setState(client, withheldKey(audience), JSON.stringify(ranges));
}

/** The state key of the time until which nothing is sent. */
export const HALTED = 'provider:halted-until';

export const haltedUntil = (client: Client): number => Number(getState(client, HALTED) ?? 0);

/** After the clock goes back, retries are due at once, and a halt keeps the length that it had left. */
export function repairWaits(client: Client, { from }: ClockRollback): void {
  const now = client.clock.now();
  client.db.update(providerSpaces).set({ dueAt: now }).where(gt(providerSpaces.dueAt, now)).run();
  const halted = haltedUntil(client);
  if (halted > now) setState(client, HALTED, String(Math.max(now, halted - (from - now))));
}
