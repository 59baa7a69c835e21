// Until it is promoted, a candidate holds one client's words, even if it is meant for the shared library.

import { eq } from 'drizzle-orm';
import { privateOwner, type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import type { ChatTarget } from '../../core/chat/events.ts';
import type { App } from '../../core/clients/app.ts';
import type { Client, Library } from '../../core/clients/client.ts';
import { isOperator, mayDecide, operatorPlacesFor, roleIn, teamPlaces } from '../../core/clients/roles.ts';
import type { Conversation } from '../../core/store/conversations.ts';
import type { OutboxRow } from '../../core/store/outbox.ts';
import type { Address } from '../../core/util/ids.ts';
import type { Candidate } from './card.ts';
import { skillMessages } from './messages.ts';
import { skillCandidates } from './tables.ts';

type Origin = Pick<Candidate, 'client' | 'audience' | 'author'>;

/** One of a client's team channels, or a DM, which has its person's address. */
export interface Viewer {
  client: Pick<Client, 'id' | 'settings' | 'operators'>;
  channel: Address;
  /** An operator asked for it there. */
  byOperator: boolean;
}

/** It shipped with Steward, or was put into staging/ by hand. An erased client's candidates keep their audience. */
export const hasNoClient = ({ client, audience }: Origin): boolean => client === null && audience === null;

const belongsTo = (client: Pick<Client, 'id'>, library: Library, candidate: Origin): boolean =>
  library.parent !== undefined || candidate.client === client.id;

/** What counts is who reads the place, so an operator's question in a channel shows no other client's candidate. */
export function mayShow({ client, channel, byOperator }: Viewer, library: Library, candidate: Origin): boolean {
  if (isOperator(client, channel)) return true;
  if (!belongsTo(client, library, candidate))
    return hasNoClient(candidate) && (byOperator || candidate.author === 'bundled');
  const owner = privateOwner(candidate.audience ?? 'team');
  return !owner || owner === channel || mayDecide(client, channel) || channel === client.settings.review_channel;
}

/** A model that works for one client is given no other's candidate, even in an operator's DM. */
export const mayUse = (client: Client, scope: Scope, library: Library, candidate: Origin): boolean =>
  belongsTo(client, library, candidate)
    ? visibleAudiences(scope).includes(candidate.audience ?? 'team')
    : hasNoClient(candidate) && candidate.author === 'bundled';

/** Whether a new candidate takes the place of an open one of its name. One that its author cannot see stays. */
export function replaces(library: Library, added: Origin, earlier: Origin): boolean {
  if (hasNoClient(earlier) && earlier.author === 'bundled') return true;
  const [from, earlierFrom] = [added.audience ?? 'team', earlier.audience ?? 'team'];
  const sameReaders = from === earlierFrom || (from === 'team' && earlierFrom === 'shared');
  return sameReaders && (library.parent !== undefined || added.client === earlier.client);
}

/**
 * Whether a row of the install's outbox is a candidate's card or attachment, in a place that may no longer see it.
 * No client's own check of a place covers that outbox.
 */
export function isMisplacedCard(app: App, { key, topic, channel }: OutboxRow): boolean {
  const { install, library, settings } = app;
  const id = topic ?? key.split(':')[0] ?? '';
  const candidate = install.db.select().from(skillCandidates).where(eq(skillCandidates.id, id)).get();
  const { operators, review_channel } = settings.install;
  if (!candidate || isOperator({ operators }, channel)) return false;
  if (channel === review_channel) return false;
  return ![...settings.clients.values()].some((one) => {
    const client = { id: one.id, settings: one, operators };
    const isTeams =
      one.channels.includes(channel) ||
      one.review_channel === channel ||
      (roleIn(client, channel) ?? 'guest') !== 'guest';
    return isTeams && mayShow({ client, channel, byOperator: true }, library, candidate);
  });
}

/** A card for the shared library is of no use in the DM of someone who cannot decide it. */
export function cardPlaces(client: Client, library: Library, origin?: Conversation): ChatTarget[] {
  const inTeamChannel = origin?.audience === 'team' || (origin && isOperator(client, origin.channel));
  return library.parent || inTeamChannel ? teamPlaces(client, origin) : operatorPlacesFor(client);
}

/** Approvers change their client's library, and operators the shared one. A string is the refusal. */
export function mayChange(
  client: Client,
  person: Address,
  library: Library,
  language = client.settings.language,
): true | string {
  const messages = skillMessages[language];
  return library.parent
    ? mayDecide(client, person) || messages.deciders
    : isOperator(client, person) || messages.operatorsOnly;
}
