// Who may see a candidate, and who may change a library. Until it is promoted, a candidate may hold one client's text,
// even if it is meant for the shared library.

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

/** Where a candidate would be shown: a client's team channel, or a DM, whose address is its person's. */
export interface Viewer {
  client: Pick<Client, 'id' | 'settings' | 'operators'>;
  channel: Address;
  /** An operator asked to see it there. */
  byOperator: boolean;
}

/** The candidate shipped with Steward, or was put into staging/ by hand. An erased client's keep their audience. */
export const hasNoClient = ({ client, audience }: Origin): boolean => client === null && audience === null;

const belongsTo = (client: Pick<Client, 'id'>, library: Library, candidate: Origin): boolean =>
  library.parent !== undefined || candidate.client === client.id;

/** This depends on who reads the channel, so even an operator sees no other client's candidate in a team channel. */
export function mayShow({ client, channel, byOperator }: Viewer, library: Library, candidate: Origin): boolean {
  if (isOperator(client, channel)) return true;
  if (!belongsTo(client, library, candidate))
    return hasNoClient(candidate) && (byOperator || candidate.author === 'bundled');
  const owner = privateOwner(candidate.audience ?? 'team');
  return !owner || owner === channel || mayDecide(client, channel) || channel === client.settings.review_channel;
}

/** Whether a model may be given the candidate. It never gets another client's, even in an operator's DM. */
export const mayUse = (client: Client, scope: Scope, library: Library, candidate: Origin): boolean =>
  belongsTo(client, library, candidate)
    ? visibleAudiences(scope).includes(candidate.audience ?? 'team')
    : hasNoClient(candidate) && candidate.author === 'bundled';

/** Whether a new candidate replaces an open one of the same name. It never replaces one that its author cannot see. */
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

/** Where a candidate's card goes. One for the shared library skips the DM of someone who cannot decide it. */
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
