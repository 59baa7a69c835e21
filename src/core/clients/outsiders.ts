// A channel's audience is that of its least trusted known reader. This file adjusts the settings to match: a team
// channel that an outsider reads is listed as shared, and a review channel that one reads is not used.
import type { Sender } from '../chat/events.ts';
import type { ClientSettings, Settings } from '../config/settings.ts';
import type { Address } from '../util/ids.ts';
import type { Client } from './client.ts';
import type { Readers, Roster } from './readers.ts';
import { isWorkspaceMember, roleInChannel } from './roles.ts';

/** The part of the ClientRegistry that this file needs. */
interface Readership extends Pick<Client, 'features'> {
  configured: Settings;
  readers: Readers;
}

export interface Outsiders {
  named: Sender[];
  unnamed: number;
  external: boolean;
}

function outsidersAmong(roster: Roster, isTeam: (person: Sender) => boolean): Outsiders {
  const { people, unnamed, vouched, external } = roster;
  return { named: people.filter((person) => !person.bot && !isTeam(person)), unnamed: unnamed - vouched, external };
}

export function outsidersOfTeamChannel(app: Readership, settings: ClientSettings, channel: Address): Outsiders {
  const client = { settings, operators: app.configured.install.operators, features: app.features };
  return outsidersAmong(app.readers.of(channel), (person) => (roleInChannel(client, person) ?? 'guest') !== 'guest');
}

/** Whether the person is on the team of any client. */
export const isListedStaff = ({ install, clients }: Settings, person: Address): boolean =>
  install.operators.includes(person) ||
  [...clients.values()].some(({ approvers, members }) => approvers.includes(person) || members.includes(person));

/** A review channel serves several clients, so the team of any of them belongs there. */
export function outsidersOfReviewChannel(app: Readership, channel: Address): Outsiders {
  const settings = app.configured;
  const isGuest = (person: Address) => [...settings.clients.values()].some(({ guests }) => guests.includes(person));
  return outsidersAmong(
    app.readers.of(channel),
    (person) => isListedStaff(settings, person.id) || (isWorkspaceMember(app, person) && !isGuest(person.id)),
  );
}

const hasAny = ({ named, unnamed, external }: Outsiders): boolean => named.length > 0 || unnamed > 0 || external;

export const reviewChannelsOf = ({ install, clients }: Settings): Address[] => [
  ...new Set([install, ...clients.values()].flatMap(({ review_channel }) => review_channel ?? [])),
];

function withOpenedChannels(app: Readership, client: ClientSettings): ClientSettings {
  const opened = client.channels.filter((channel) => hasAny(outsidersOfTeamChannel(app, client, channel)));
  if (!opened.length) return client;
  const channels = client.channels.filter((channel) => !opened.includes(channel));
  return { ...client, channels, shared_channels: [...client.shared_channels, ...opened] };
}

/** Returns the settings in force. Without outsiders that is `configured` itself, so caches keyed on it stay valid. */
export function withReaders(app: Readership): Settings {
  const { configured } = app;
  const clients = [...configured.clients.values()].map((client) => withOpenedChannels(app, client));
  const unsafe = reviewChannelsOf(configured).filter(
    (channel) =>
      hasAny(outsidersOfReviewChannel(app, channel)) ||
      clients.some(({ shared_channels }) => shared_channels.includes(channel)),
  );
  if (!unsafe.length && clients.every((client) => client === configured.clients.get(client.id))) return configured;
  const safe = <Owner extends { review_channel?: Address }>(owner: Owner): Owner =>
    owner.review_channel && unsafe.includes(owner.review_channel) ? { ...owner, review_channel: undefined } : owner;
  return { install: safe(configured.install), clients: new Map(clients.map((client) => [client.id, safe(client)])) };
}

/** Whether a team channel counts as shared only because it has outsiders that nobody has classified yet. */
export function isUndecided(app: Readership, id: string, channel: Address): boolean {
  const client = app.configured.clients.get(id);
  if (!client?.channels.includes(channel)) return false;
  const outsiders = outsidersOfTeamChannel(app, client, channel);
  return hasAny(outsiders) && !outsiders.external && !outsiders.named.some((one) => client.guests.includes(one.id));
}

const teamChannels = new WeakMap<Settings, Set<Address>>();

/** Whether the configuration lists the channel as a team or review channel. */
export function isMeantForTeam(configured: Settings, channel: Address): boolean {
  const channels =
    teamChannels.get(configured) ??
    new Set([...reviewChannelsOf(configured), ...[...configured.clients.values()].flatMap((one) => one.channels)]);
  teamChannels.set(configured, channels);
  return channels.has(channel);
}
