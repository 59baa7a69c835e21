// A schedule runs in its owner's name. When they leave the client it pauses, until someone takes it over.
// Call these inside a transaction.

import { privateOwner } from '../../core/chat/audience.ts';
import { action } from '../../core/chat/button-action.ts';
import type { Client } from '../../core/clients/client.ts';
import { mayDecide, roleInChannel, teamPlaces } from '../../core/clients/roles.ts';
import { formatPerson } from '../../core/decisions/approval-card.ts';
import { postedCards } from '../../core/decisions/cards.ts';
import { endGrants } from '../../core/decisions/grants.ts';
import type { ClientPress, DecisionKind } from '../../core/decisions/kind.ts';
import { approvalMessages } from '../../core/messages/approvals.ts';
import { addAudit } from '../../core/store/audit.ts';
import { enqueueMessage, postCard, reviseCard } from '../../core/store/outbox.ts';
import { getState, setState } from '../../core/store/state.ts';
import { type Address, shortId } from '../../core/util/ids.ts';
import { clip, escapeMarkdown, fenced } from '../../core/util/text.ts';
import { resumeSchedule } from './calendar.ts';
import { messagesOf } from './messages.ts';
import { allSchedules, getSchedule, pauseSchedule, type Schedule, updateSchedule } from './schedules.ts';
import type { Plan } from './tables.ts';

const MAX_PROMPT_SHOWN = 1500;

const topicOf = (schedule: string): string => `takeover:${schedule}`;

export function ownerHasLeft(client: Client, { owner, origin }: Plan): boolean {
  const role = roleInChannel(client, owner);
  return role === undefined || (role === 'guest' && !origin.clientFacing);
}

export function pauseForTakeover(client: Client, schedule: Schedule): void {
  const { id, plan } = schedule;
  const messages = messagesOf(client);
  const [owner, name] = [formatPerson(plan.owner), escapeMarkdown(client.settings.name)];
  pauseSchedule(client, schedule);
  endGrants(client, id);
  // A schedule that posts to a DM is private: its name is not shown, and nobody can take it over.
  if (privateOwner(plan.destination.audience)) {
    for (const place of teamPlaces(client)) enqueueMessage(client, place, messages.privateSchedulePaused(owner, name));
    return;
  }
  const { channel } = plan.destination;
  const title = messages.schedulePaused(escapeMarkdown(plan.name), shortId(schedule), owner, name, channel);
  const text = [title, plan.prompt && fenced(clip(plan.prompt, MAX_PROMPT_SHOWN))].filter(Boolean).join('\n\n');
  const buttons = [{ label: messages.takeOver, action: action('takeover', client, id), style: 'primary' as const }];
  setState(client, topicOf(id), 'open');
  postCard(client, topicOf(id), teamPlaces(client), { text, buttons });
}

/** Opens its own transaction, and only if there is something to pause. */
export function pauseOwnedBy(client: Client, people: Address[]): void {
  const theirs = allSchedules(client).filter(({ state, plan }) => state === 'active' && people.includes(plan.owner.id));
  if (theirs.length) client.commit(() => theirs.map((schedule) => pauseForTakeover(client, schedule)));
}

export const takeoverDecision: DecisionKind<Schedule | undefined> = {
  verbs: ['takeover'],
  cards: postedCards((topic) => topic.startsWith(topicOf(''))),
  load: ({ client, subject }) => getSchedule(client, subject),
  mayDecide: ({ client, by }) => mayDecide(client, by.id) || approvalMessages[client.settings.language].notYours,
  resolve: takeOver,
};

function takeOver({ client, subject: id, by }: ClientPress, schedule: Schedule | undefined): string | undefined {
  const messages = messagesOf(client);
  if (!getState(client, topicOf(id))) return approvalMessages[client.settings.language].alreadySettled;
  setState(client, topicOf(id), undefined);
  if (!schedule) {
    reviseCard(client, topicOf(id), { text: messages.scheduleGone }, 'final');
    return undefined;
  }
  const { plan } = schedule;
  // Stop reporting to the former owner's DM, and drop the note, which may come from it.
  const origin = privateOwner(plan.origin.audience) ? plan.destination : plan.origin;
  updateSchedule(client, schedule, {
    plan: { ...plan, owner: by, origin },
    ...(origin !== plan.origin && { note: null, noteSources: [] }),
  });
  addAudit(client, { action: 'schedule.taken-over', actor: by.id, subject: id });
  const announce = resumeSchedule(client, schedule, by.id) ? messages.takenOver : messages.takenOverTooLate;
  reviseCard(client, topicOf(id), { text: announce(escapeMarkdown(plan.name), formatPerson(by)) }, 'final');
  return undefined;
}
