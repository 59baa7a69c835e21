// `/schedules` and `steward schedules` are the same commands.

import { stopWork } from '../../core/agent/runs.ts';
import type { Scope } from '../../core/chat/audience.ts';
import type { ChatTarget, Sender } from '../../core/chat/events.ts';
import { dmOf, mayDecide, teamPlaces } from '../../core/clients/roles.ts';
import { describeGrant } from '../../core/decisions/approval-card.ts';
import { allGrants } from '../../core/decisions/grants.ts';
import { propose } from '../../core/decisions/proposals.ts';
import { approvalMessages } from '../../core/messages/approvals.ts';
import { getConversation } from '../../core/store/conversations.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { localTime } from '../../core/util/clock.ts';
import { lineDiff } from '../../core/util/diff.ts';
import { UserError } from '../../core/util/errors.ts';
import { sha256, shortId } from '../../core/util/ids.ts';
import { canonicalJson, escapeMarkdown, fenced, firstWord, visible } from '../../core/util/text.ts';
import { changeSchedule, resumeSchedule } from './calendar.ts';
import type { ScheduleChange } from './decisions.ts';
import { addFiring, firingsOf, openFirings } from './firings.ts';
import { SCHEDULE_INPUT, type ScheduleInput } from './input.ts';
import { messagesOf } from './messages.ts';
import { amended, describePlan, timingText, untried } from './plan.ts';
import { allSchedules, deleteSchedule, dropQueued, pauseSchedule, pick, type Schedule } from './schedules.ts';
import { secretCommand, sourceOf } from './source.ts';
import { schedulesFor } from './tools.ts';

export interface Asking extends ClientContext {
  by: Sender;
  scope: Scope;
  /** Absent in the CLI, whose user is an operator and needs no card. */
  place?: ChatTarget;
}

type Action = (asking: Asking, schedule: Schedule, rest: string) => string;

const MAX_HISTORY = 20;
const FIELDS = ['name', 'prompt', 'cron', 'every_minutes', 'at', 'timezone', 'channel', 'skills', 'draft'] as const;

function lineOf(asking: Asking, schedule: Schedule): string {
  const words = messagesOf(asking.client);
  const { plan, nextAt, state } = schedule;
  const when =
    nextAt === null
      ? words.state[state]
      : words.next(`${localTime(nextAt, plan.timezone)} ${escapeMarkdown(plan.timezone)}`);
  return `\`${shortId(schedule)}\` **${escapeMarkdown(plan.name)}** · ${timingText(asking.client, plan)} · ${when} · ${plan.destination.channel}`;
}

const show: Action = (asking, schedule) => {
  const allowed = allGrants(asking.client)
    .filter(({ run }) => run === schedule.id)
    .map(({ tool, target }) => describeGrant(asking.client, tool, target));
  const blocks = [lineOf(asking, schedule), fenced(schedule.plan.prompt), describePlan(asking, schedule.plan)];
  return [...blocks, ...(allowed.length ? [messagesOf(asking.client).allowed(allowed.join(', '))] : [])].join('\n\n');
};

const history: Action = (asking, { id, plan }) => {
  const words = messagesOf(asking.client);
  const lines = firingsOf(asking.client, id, MAX_HISTORY).map(({ dueAt, state, trigger, late, detail }) => {
    const facts = [words.outcome[state], words.trigger[trigger], late && words.lateMark, detail];
    return [`- ${localTime(dueAt, plan.timezone)}`, ...facts].filter(Boolean).join(' · ');
  });
  return lines.join('\n') || words.neverRan;
};

function parseEdit(asking: Asking, written: string): ScheduleInput {
  const [field, value] = firstWord(written);
  const flag = /^(true|yes|on)$/i.test(value) || (/^(false|no|off)$/i.test(value) ? false : value);
  const typed =
    { every_minutes: Number(value), draft: flag, skills: value === 'none' ? [] : value.split(/[\s,]+/) }[field] ??
    value.replace(/^`(.*)`$/s, '$1');
  const isValid = value && FIELDS.some((one) => one === field);
  const input = isValid && SCHEDULE_INPUT.partial().safeParse({ [field]: typed }).data;
  if (!input) throw new UserError(messagesOf(asking.client).editWhat(FIELDS.map((one) => `\`${one}\``).join(', ')));
  return input;
}

const edit: Action = (asking, schedule, rest) => {
  const { client, by, place, scope } = asking;
  const words = messagesOf(asking.client);
  const input = parseEdit(asking, rest);
  const plan = amended(client, schedule.plan, input);
  if (input.at && plan.timing && 'at' in plan.timing && plan.timing.at <= client.clock.now()) return words.isOver;
  if (!place) {
    changeSchedule(client, schedule, plan, by.id);
    return lineOf(asking, schedule);
  }
  const warnings = input.prompt || input.skills ? untried(client, plan) : [];
  if (warnings.length && client.settings.schedules.require_trial)
    return `${warnings.join(' ')} ${approvalMessages[client.settings.language].trialRequired}`;
  const prompt =
    plan.prompt === schedule.plan.prompt
      ? fenced(plan.prompt)
      : fenced(visible(lineDiff(schedule.plan.prompt, plan.prompt)), 'diff');
  const payload: ScheduleChange = { schedule: schedule.id, beforeHash: sha256(canonicalJson(schedule.plan)), plan };
  const card = {
    title: words.editTitle(escapeMarkdown(plan.name)),
    body: [prompt, describePlan(asking, plan), ...warnings].join('\n\n'),
  };
  const places = teamPlaces(client, { ...scope, ...place, thread: place.thread ?? null });
  propose(client, { kind: 'schedule', payload, audience: scope.audience, decider: 'approver', ...card }, places);
  return approvalMessages[client.settings.language].waiting('change_schedule');
};

const stop: Action = (asking, schedule) => {
  const { client, by } = asking;
  dropQueued(client, schedule);
  for (const { conversation } of openFirings(client, schedule.id)) {
    if (conversation) stopWork({ client, conversation: getConversation(client, conversation) }, by);
  }
  return messagesOf(asking.client).done;
};

const runNow =
  (trigger: 'manual' | 'dry'): Action =>
  (asking, schedule) => {
    const words = messagesOf(asking.client);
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
    resumeSchedule(asking.client, schedule, asking.by.id) ? lineOf(asking, schedule) : messagesOf(asking.client).isOver,
  delete(asking, schedule) {
    stop(asking, schedule, '');
    deleteSchedule(asking.client, schedule, asking.by.id);
    return messagesOf(asking.client).done;
  },
};

function secret(asking: Asking, written: string): string {
  const { client, place } = asking;
  if (place) return messagesOf(asking.client).onlyAtCli(secretCommand(client, 'ID'));
  const schedule = pick(allSchedules(client), written);
  if (!schedule) throw new UserError(messagesOf(asking.client).noSuch(escapeMarkdown(written || '…')));
  const { id, plan } = schedule;
  const text = sourceOf(client, plan).secret?.(client, plan.source, id);
  if (!text) throw new UserError(messagesOf(asking.client).noSecret(escapeMarkdown(plan.name)));
  return text;
}

/** A name may hold spaces, so it ends at the first field that follows a schedule's name. */
function splitEdit(among: Schedule[], written: string): [schedule: string, rest: string] {
  const fields = [...written.matchAll(new RegExp(`\\s(?:${FIELDS.join('|')})(?!\\S)`, 'gi'))];
  const end = fields.find(({ index }) => pick(among, written.slice(0, index)))?.index;
  if (end !== undefined) return [written.slice(0, end), written.slice(end)];
  return pick(among, written) ? [written, ''] : firstWord(written);
}

export function runSchedules(asking: Asking, args: string): string {
  const { client, scope, by } = asking;
  const words = messagesOf(asking.client);
  const [first, after] = firstWord(args);
  const verb = first.toLowerCase();
  // The CLI is where an operator can stop what somebody set up in a DM.
  const visible = asking.place ? schedulesFor(client, scope) : allSchedules(client);
  if (verb === '' || verb === 'list') {
    const lines = visible.map((schedule) => `- ${lineOf(asking, schedule)}`);
    return lines.length
      ? [words.heading(escapeMarkdown(client.settings.name)), lines.join('\n'), words.usage].join('\n\n')
      : words.none;
  }
  if (verb === 'secret') return secret(asking, after);
  const action = new Map(Object.entries({ ...OPEN, ...OWNED })).get(verb);
  if (!action) return words.usage;
  const [written, rest] = verb === 'edit' ? splitEdit(visible, after) : [after, ''];
  const schedule = pick(visible, written);
  if (!schedule) throw new UserError(words.noSuch(escapeMarkdown(written || '…')));
  if (verb in OWNED && schedule.plan.owner.id !== by.id && !mayDecide(client, by.id))
    throw new UserError(words.notYours);
  return client.commit(() => action(asking, schedule, rest));
}
