// How a firing ends, and who hears of it. Call these inside a transaction.

import { privateOwner } from '../../core/chat/audience.ts';
import type { Place } from '../../core/chat/events.ts';
import type { Client } from '../../core/clients/client.ts';
import { roleIn, stillHolds, teamPlaces } from '../../core/clients/roles.ts';
import { clearWarnings } from '../../core/decisions/approvals.ts';
import { propose } from '../../core/decisions/proposals.ts';
import { addHistory } from '../../core/store/history.ts';
import { placeOf, say, show } from '../../core/store/outbox.ts';
import { resultKey } from '../../core/store/runs.ts';
import { setState } from '../../core/store/state.ts';
import { localTime } from '../../core/util/clock.ts';
import { shortId, TERMINAL } from '../../core/util/ids.ts';
import { clip, literal, visible } from '../../core/util/text.ts';
import { trialKey } from './dry-run-key.ts';
import { advance, type Firing, getFiring, updateFiring } from './firings.ts';
import { scheduleWording } from './messages.ts';
import { getSchedule, pauseSchedule, type Schedule, updateSchedule } from './schedules.ts';
import type { Plan } from './tables.ts';

export const FAILURES_TO_PAUSE = 3;

export type Ending =
  /** With no text, it had nothing to say. `sources` names the outside text behind it. */
  | { kind: 'result'; text: string; note?: string; sources: string[]; run?: string }
  | { kind: 'failed'; why: string }
  /** By a person or a cap, which needs no notice of its own. */
  | { kind: 'stopped'; why: string };

/** This is stored in a proposal, so its shape is a file format. */
export interface Draft {
  firing: number;
  destination: Plan['destination'];
  text: string;
  untrusted: boolean;
  /** The run that wrote it. */
  run?: string;
}

const wordsOf = (client: Client) => scheduleWording[client.settings.language];

/** The team's side of a schedule: where it was asked for, unless the client's own people read there. */
export function backstage(client: Client, { origin }: Plan): Place[] {
  return !origin.clientFacing && stillHolds(client, origin) ? [placeOf(origin)] : teamPlaces(client);
}

/** `instead` is told when the owner has no DM about this client. */
export function pauseAndTell(
  client: Client,
  schedule: Schedule,
  why: string,
  instead = backstage(client, schedule.plan),
): void {
  const { plan } = schedule;
  const role = roleIn(client, plan.owner.id);
  const places = role && role !== 'guest' && plan.owner.id !== TERMINAL ? [{ channel: plan.owner.id }] : instead;
  const notice = wordsOf(client).pausedNotice(
    literal(plan.name),
    literal(client.settings.name),
    shortId(schedule),
    why,
  );
  pauseSchedule(client, schedule);
  for (const place of places) say(client, place, notice);
}

function keepCursor(client: Client, firing: Firing | undefined): void {
  if (!firing || firing.cursor === null) return;
  const schedule = getSchedule(client, firing.schedule);
  if (schedule) updateSchedule(client, schedule, { cursor: firing.cursor });
  updateFiring(client, firing, { cursor: null });
}

/** False if its destination has changed hands. */
export function sendDraft(client: Client, { firing: id, destination, text, untrusted, run }: Draft): boolean {
  if (!stillHolds(client, destination)) return false;
  const firing = getFiring(client, id);
  if (run) show(client, resultKey(run), placeOf(destination), { text }, 'final');
  else say(client, placeOf(destination), text);
  addHistory(client, destination, { kind: 'answer', speaker: 'Steward', text, untrusted, run });
  if (firing) updateFiring(client, firing, { state: 'delivered' });
  keepCursor(client, firing);
  return true;
}

function deliver(client: Client, firing: Firing, result: Ending & { kind: 'result' }): void {
  const { plan, unread } = firing;
  const { destination } = plan;
  const words = wordsOf(client);
  const missing = literal(clip(unread.join('; '), 600));
  // The client's own people get the result alone, and the team what went wrong.
  const apart = !result.text || destination.clientFacing;
  if (missing && apart)
    for (const place of backstage(client, plan)) say(client, place, words.unreadNotice(literal(plan.name), missing));
  if (!result.text) {
    updateFiring(client, firing, { state: 'silent' });
    keepCursor(client, firing);
    return;
  }
  const lines = [
    firing.late && words.late(localTime(firing.dueAt, plan.timezone)),
    result.text,
    missing && !apart && words.unread(missing),
  ];
  const draft = {
    firing: firing.id,
    destination,
    text: lines.filter(Boolean).join('\n\n'),
    untrusted: result.sources.length > 0,
    run: result.run,
  };
  if (!plan.draft) {
    if (!sendDraft(client, draft)) updateFiring(client, firing, { state: 'failed', detail: words.placeChanged });
    return;
  }
  const card = { title: words.draftTitle(literal(plan.name), destination.channel), body: visible(draft.text) };
  const places = teamPlaces(client, { ...plan.origin, thread: plan.origin.thread ?? null });
  updateFiring(client, firing, { state: 'drafted' });
  // Or every look would draft the same change again, while this draft waits and after it is refused.
  if (plan.source.kind === 'watch') keepCursor(client, firing);
  propose(
    client,
    { kind: 'draft', payload: draft, audience: plan.origin.audience, decider: 'approver', ...card },
    places,
  );
}

function reportDryRun(client: Client, firing: Firing, ending: Ending): void {
  const { plan, unread } = firing;
  const words = wordsOf(client);
  const worked = ending.kind === 'result';
  const lines = [
    words.dryResult(literal(plan.name)),
    worked ? ending.text || words.drySilent : ending.why,
    unread.length > 0 && words.unread(literal(unread.join('; '))),
  ];
  const report = lines.filter(Boolean).join('\n\n');
  // A run for a DM has read what only that person may.
  const reader = privateOwner((plan.draft ? plan.origin : plan.destination).audience);
  const places = firing.replyTo ? [firing.replyTo] : backstage(client, plan);
  for (const place of places)
    say(client, place, !reader || place.channel === reader ? report : words.dryPrivate(literal(plan.name), worked));
  if (reader && !plan.origin.clientFacing && !places.some(({ channel }) => channel === reader))
    for (const place of stillHolds(client, plan.origin) ? [placeOf(plan.origin)] : []) say(client, place, report);
  updateFiring(client, firing, { state: worked ? 'delivered' : ending.kind });
  if (!worked) return;
  setState(client, trialKey(plan), 'yes');
  clearWarnings(client, firing.schedule);
}

function countFailure(client: Client, { plan }: Firing, schedule: Schedule | undefined, why: string): void {
  const words = wordsOf(client);
  if (schedule) updateSchedule(client, schedule, { failures: schedule.failures + 1 });
  if (schedule?.state === 'active' && schedule.failures >= FAILURES_TO_PAUSE) {
    pauseAndTell(client, schedule, words.keepsFailing(schedule.failures, why));
  } else for (const place of backstage(client, plan)) say(client, place, words.failed(literal(plan.name), why));
}

/** A firing ends once; a second ending is ignored. */
export function endFiring(client: Client, id: number, ending: Ending): void {
  const firing = getFiring(client, id);
  if (!firing || firing.endedAt !== null) return;
  const schedule = getSchedule(client, firing.schedule);
  updateFiring(client, firing, {
    endedAt: client.clock.now(),
    material: null,
    detail: ending.kind === 'result' ? null : ending.why,
  });
  advance(client, firing.schedule);
  if (firing.trigger === 'dry') reportDryRun(client, firing, ending);
  else if (ending.kind === 'result') {
    const noted = ending.note !== undefined && { note: ending.note, noteSources: ending.sources.slice(0, 5) };
    if (schedule) updateSchedule(client, schedule, { failures: 0, ...noted });
    setState(client, trialKey(firing.plan), 'yes');
    deliver(client, firing, ending);
  } else {
    updateFiring(client, firing, { state: ending.kind });
    if (ending.kind === 'failed') countFailure(client, firing, schedule, ending.why);
  }
  // A cursor can be large, and only a draft that waits still needs its own.
  if (firing.state !== 'drafted' && firing.cursor !== null) updateFiring(client, firing, { cursor: null });
}
