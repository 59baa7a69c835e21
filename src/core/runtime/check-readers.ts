// Asks the platform who reads a team channel, before work for it starts and before anything is sent there.

import type { PlatformAdapter } from '../chat/platform.ts';
import { isMeantForTeam } from '../clients/outsiders.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { HOUR, MINUTE } from '../util/clock.ts';
import { type Address, platformOf } from '../util/ids.ts';
import type { Services } from './services.ts';

/** How long an answer is cached. Join events keep the list current meanwhile. */
const FRESH_FOR = MINUTE;
/** Telegram does not announce every join or departure, and asking about each member costs a call. */
const RECHECK_AFTER = HOUR;

interface Check {
  /** When the platform was last asked. Unset until it has answered this process once. */
  at?: number;
  /** How many readers were known then. A new one changes the count of unnamed members, so it forces a check. */
  people?: number;
  /** When each known person was last confirmed to be there. */
  recheckedAt?: number;
  running?: Promise<void>;
}

const checks = new WeakMap<ClientRegistry, Map<Address, Check>>();

function listedFor({ configured: { install, clients } }: ClientRegistry, channel: Address): Address[] {
  const concerned = [...clients.values()].filter(
    (one) => one.channels.includes(channel) || one.review_channel === channel,
  );
  const people = concerned.flatMap(({ approvers, members, guests }) => [...approvers, ...members, ...guests]);
  return [...new Set([...install.operators, ...people])];
}

async function ask(registry: ClientRegistry, adapter: PlatformAdapter, channel: Address, check: Check): Promise<void> {
  const known = registry.readers.of(channel).people;
  const now = registry.clock.now();
  const recheck = check.recheckedAt === undefined || Math.abs(now - check.recheckedAt) >= RECHECK_AFTER;
  const members = await adapter.readers?.(channel, { known, listed: () => listedFor(registry, channel), recheck });
  if (!members) return;
  if (recheck) check.recheckedAt = now;
  // Anyone who joined during the call is in neither list, and is kept.
  const present = new Set(members.present.map(({ id }) => id));
  registry.readers.apply({ channel, ...members, left: known.map(({ id }) => id).filter((id) => !present.has(id)) });
}

/**
 * Returns undefined when no check is needed. Rejects if the platform has not answered once since this process started,
 * because anyone may have joined during the downtime.
 */
export function checkReaders({ registry, channels, log }: Services, channel: Address): Promise<void> | undefined {
  const adapter = channels.get(platformOf(channel));
  if (!adapter?.readers || !isMeantForTeam(registry.configured, channel)) return undefined;
  const byChannel = checks.get(registry) ?? new Map<Address, Check>();
  const check = byChannel.get(channel) ?? {};
  checks.set(registry, byChannel.set(channel, check));
  const now = registry.clock.now();
  const people = () => registry.readers.of(channel).people.length;
  if (check.at !== undefined && Math.abs(now - check.at) < FRESH_FOR && check.people === people()) return undefined;
  check.running ??= ask(registry, adapter, channel, check)
    .catch((error: unknown) => {
      log.warn({ err: error, channel }, 'the platform did not say who reads a channel');
      if (check.at === undefined) throw error;
    })
    .then(() => {
      Object.assign(check, { at: now, people: people() });
    })
    .finally(() => {
      check.running = undefined;
    });
  return check.running;
}
