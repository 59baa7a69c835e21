// `/schedules` and `steward schedules` are the same commands.

import { stopWork } from '../../core/agent/runs.ts';
import type { Scope } from '../../core/chat/audience.ts';
import type { Place, Sender } from '../../core/chat/events.ts';
import { dmOf, mayDecide, teamPlaces } from '../../core/clients/roles.ts';
import type { PressContext } from '../../core/commands/command.ts';
import type { ScheduleChange } from '../../core/commands/proposals.ts';
import { describeGrant } from '../../core/decisions/approval-card.ts';
import { getApproval } from '../../core/decisions/approvals.ts';
import { allGrants } from '../../core/decisions/grants.ts';
import { propose } from '../../core/decisions/proposals.ts';
import { approvalWording } from '../../core/messages/approvals.ts';
import { getConversation } from '../../core/store/conversations.ts';
import type { Kit } from '../../core/tools/tool.ts';
import { localTime } from '../../core/util/clock.ts';
import { lineDiff } from '../../core/util/diff.ts';
import { UserError } from '../../core/util/errors.ts';
import { sha256, shortId } from '../../core/util/ids.ts';
import { canonicalJson, fenced, firstWord, literal, visible } from '../../core/util/text.ts';
import { eventWording } from '../webhooks/messages.ts';
import { revealSecret, secretCommand } from '../webhooks/secrets.ts';
import { changeSchedule, resumeSchedule } from './calendar.ts';
import { addFiring, firingsOf, openFirings } from './firings.ts';
import { scheduleWording } from './messages.ts';
import { amended, describePlan, timingText, untried, type Wish } from './plan.ts';
import { allSchedules, deleteSchedule, dropQueued, pauseSchedule, pick, type Schedule } from './schedules.ts';
import { schedulesFor, WISH } from './tools.ts';

export interface Asking extends Kit {
  by: Sender;
  scope: Scope;
  /** Absent in the CLI, whose user is an operator and needs no card. */
  place?: Place;
}

type Action = (asking: Asking, schedule: Schedule, rest: string) => string | undefined;

const LONGEST_HISTORY = 20;
const FIELDS = ['name', 'prompt', 'cron', 'every_minutes', 'at', 'timezone', 'channel', 'skills', 'draft'] as const;

const wordsOf = ({ client }: Kit) => scheduleWording[client.settings.language];

function lineOf(asking: Asking, schedule: Schedule): string {
  const words = wordsOf(asking);
  const { plan, nextAt, state } = schedule;
  const when =
    nextAt === null ? words.state[state] : words.next(`${localTime(nextAt, plan.timezone)} ${literal(plan.timezone)}`);
  return `\`${shortId(schedule)}\` **${literal(plan.name)}** · ${timingText(asking.client, plan)} · ${when} · ${plan.destination.channel}`;
}

const show: Action = (asking, schedule) => {
  const allowed = allGrants(asking.client)
    .filter(({ run }) => run === schedule.id)
    .map(({ tool, target }) => describeGrant(asking.client, tool, target));
  const blocks = [lineOf(asking, schedule), fenced(schedule.plan.prompt), describePlan(asking, schedule.plan)];
  return [...blocks, ...(allowed.length ? [wordsOf(asking).allowed(allowed.join(', '))] : [])].join('\n\n');
};

const history: Action = (asking, { id, plan }) => {
  const words = wordsOf(asking);
  const lines = firingsOf(asking.client, id, LONGEST_HISTORY).map(({ dueAt, state, trigger, late, detail }) =>
    [
      `- ${localTime(dueAt, plan.timezone)}`,
      words.outcome[state],
      words.trigger[trigger],
      late && words.lateMark,
      detail,
    ]
      .filter(Boolean)
      .join(' · '),
  );
  return lines.join('\n') || words.neverRan;
};

function wishOf(asking: Asking, written: string): Wish {
  const [field, value] = firstWord(written);
  const flag = /^(true|yes|on)$/i.test(value) || (/^(false|no|off)$/i.test(value) ? false : value);
  const typed =
    { every_minutes: Number(value), draft: flag, skills: value === 'none' ? [] : value.split(/[\s,]+/) }[field] ??
    value.replace(/^`(.*)`$/s, '$1');
  const wish =
    FIELDS.some((one) => one === field) && value ? WISH.partial().safeParse({ [field]: typed }).data : undefined;
  if (!wish) throw new UserError(wordsOf(asking).editWhat(FIELDS.map((one) => `\`${one}\``).join(', ')));
  return wish;
}

const edit: Action = (asking, schedule, rest) => {
  const { client, by, place, scope } = asking;
  const words = wordsOf(asking);
  const wish = wishOf(asking, rest);
  const plan = amended(client, schedule.plan, wish);
  if (wish.at && plan.timing && 'at' in plan.timing && plan.timing.at <= client.clock.now()) return words.isOver;
  if (!place) {
    changeSchedule(client, schedule, plan, by.id);
    return lineOf(asking, schedule);
  }
  const warnings = wish.prompt || wish.skills ? untried(client, plan) : [];
  if (warnings.length && client.settings.schedules.require_trial)
    return `${warnings.join(' ')} ${approvalWording[client.settings.language].trialRequired}`;
  const prompt =
    plan.prompt === schedule.plan.prompt
      ? fenced(plan.prompt)
      : fenced(visible(lineDiff(schedule.plan.prompt, plan.prompt)), 'diff');
  const payload: ScheduleChange = { schedule: schedule.id, beforeHash: sha256(canonicalJson(schedule.plan)), plan };
  const card = {
    title: words.editTitle(literal(plan.name)),
    body: [prompt, describePlan(asking, plan), ...warnings].join('\n\n'),
  };
  const places = teamPlaces(client, { ...scope, ...place, thread: place.thread ?? null });
  propose(client, { kind: 'schedule', payload, audience: scope.audience, decider: 'approver', ...card }, places);
  return approvalWording[client.settings.language].waiting('change_schedule');
};

const stop: Action = (asking, schedule) => {
  const { client, by } = asking;
  dropQueued(client, schedule);
  for (const { conversation } of openFirings(client, schedule.id)) {
    if (conversation) stopWork({ client, conversation: getConversation(client, conversation) }, by);
  }
  return wordsOf(asking).done;
};

const runNow =
  (trigger: 'manual' | 'dry'): Action =>
  (asking, schedule) => {
    const words = wordsOf(asking);
    const { client, place, scope, by } = asking;
    const replyTo = scope.clientFacing ? dmOf(client, by.id) : place;
    if (addFiring(client, schedule, { trigger, replyTo })?.state !== 'queued') return words.busy;
    return trigger === 'dry' ? words.dryStarted : words.started;
  };

/** Anyone on the team may look, or put the brakes on. */
const OPEN: Record<string, Action> = {
  show,
  history,
  edit,
  stop,
  pause(asking, schedule) {
    pauseSchedule(asking.client, schedule, asking.by.id);
    return lineOf(asking, schedule);
  },
};

const OWNED: Record<string, Action> = {
  run: runNow('manual'),
  'dry-run': runNow('dry'),
  resume: (asking, schedule) =>
    resumeSchedule(asking.client, schedule, asking.by.id) ? lineOf(asking, schedule) : wordsOf(asking).isOver,
  delete(asking, schedule) {
    stop(asking, schedule, '');
    deleteSchedule(asking.client, schedule, asking.by.id);
    return wordsOf(asking).done;
  },
};

function secret(asking: Asking, written: string): string {
  const { client, place } = asking;
  if (place) return eventWording[client.settings.language].onlyAtCli(secretCommand(client, 'ID'));
  const schedule = pick(allSchedules(client), written);
  if (!schedule) throw new UserError(wordsOf(asking).noSuch(literal(written || '…')));
  return revealSecret(client, schedule);
}

/** A name may hold spaces, so it ends at the first field that follows a schedule's name. */
function splitEdit(among: Schedule[], written: string): [schedule: string, rest: string] {
  const fields = [...written.matchAll(new RegExp(`\\s(?:${FIELDS.join('|')})(?!\\S)`, 'gi'))];
  const end = fields.find(({ index }) => pick(among, written.slice(0, index)))?.index;
  if (end !== undefined) return [written.slice(0, end), written.slice(end)];
  return pick(among, written) ? [written, ''] : firstWord(written);
}

export function runSchedules(asking: Asking, args: string): string | undefined {
  const { client, scope, by } = asking;
  const words = wordsOf(asking);
  const [first, after] = firstWord(args);
  const verb = first.toLowerCase();
  // The CLI is where an operator can stop what somebody set up in a DM.
  const visible = asking.place ? schedulesFor(client, scope) : allSchedules(client);
  if (verb === '' || verb === 'list') {
    const lines = visible.map((schedule) => `- ${lineOf(asking, schedule)}`);
    return lines.length
      ? [words.heading(literal(client.settings.name)), lines.join('\n'), words.usage].join('\n\n')
      : words.none;
  }
  if (verb === 'secret') return secret(asking, after);
  const action = new Map(Object.entries({ ...OPEN, ...OWNED })).get(verb);
  if (!action) return words.usage;
  const [written, rest] = verb === 'edit' ? splitEdit(visible, after) : [after, ''];
  const schedule = pick(visible, written);
  if (!schedule) throw new UserError(words.noSuch(literal(written || '…')));
  if (verb in OWNED && schedule.plan.owner.id !== by.id && !mayDecide(client, by.id))
    throw new UserError(words.notYours);
  return client.commit(() => action(asking, schedule, rest));
}

/** The dry run that a schedule's card offers. It reports beside that card. */
export function dryRunOfCard(context: PressContext): string {
  const { client, event, subject } = context;
  const words = approvalWording[client.settings.language];
  const approval = getApproval(client, subject);
  if (approval?.state !== 'pending' || !approval.preview) return words.alreadySettled;
  if (!mayDecide(client, event.sender.id) && !approval.requesters.some(({ id }) => id === event.sender.id))
    return words.notYours;
  const { id, preview } = approval;
  const firing = client.commit(
    () =>
      openFirings(client, id).length === 0 &&
      addFiring(client, { id, plan: preview.plan }, { trigger: 'dry', replyTo: event.place }),
  );
  return firing ? wordsOf(context).dryStarted : wordsOf(context).busy;
}
