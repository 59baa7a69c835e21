import type { Sender } from '../chat/events.ts';
import { canonicalTimeZone } from '../util/clock.ts';
import type { Client } from './client.ts';

/** The zone in which times are read from a person and shown to them: their own if known, else the client's. */
export const zoneOf = (client: Pick<Client, 'settings'>, person: Sender | undefined): string =>
  canonicalTimeZone(person?.timezone ?? '') ?? client.settings.timezone;
