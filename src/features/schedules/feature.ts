import { sameUsage } from '../../core/commands/arguments.ts';
import type { Feature } from '../../core/feature.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { fireIfDue } from './calendar.ts';
import { schedulesCli } from './cli-commands.ts';
import { repairSchedules } from './clock-repair.ts';
import { schedulesData } from './data.ts';
import { changeProposal, draftProposal, dryRunButton, dryRunDecision, scheduleOfGrant } from './decisions.ts';
import { scheduleMessages } from './messages.ts';
import { schedulesRequest } from './requests.ts';
import { pausePostingTo } from './results.ts';
import { runHooks, startRun } from './run.ts';
import { allSchedules, moveSchedules, repeatRulesOf } from './schedules.ts';
import type { ScheduleSource } from './source.ts';
import { failNext, startNext } from './start-firing.ts';
import { pauseOwnedBy, takeoverDecision } from './takeover.ts';
import { scheduleTools } from './tools.ts';

/** The subject of a `firing` timer is `schedule:unique`. */
const scheduleOf = (subject: string): string => subject.split(':')[0] ?? '';

const taskSource: ScheduleSource = {
  kind: 'task',
  describe: ({ settings }, _, { skills }) => [
    scheduleMessages[settings.language].input(escapeMarkdown(skills.join(', '))),
  ],
  start:
    async ({ client }, _, firing) =>
    () =>
      startRun(client, firing),
};

export function schedulesFeature(): Feature {
  let startedAt = 0;
  const starting = new Set<string>();
  return {
    name: 'schedules',
    cli: schedulesCli,
    requests: [schedulesRequest],
    decisions: [dryRunDecision, takeoverDecision],
    proposals: [changeProposal, draftProposal],
    commands: [
      {
        name: 'schedules',
        usage: {
          '': '',
          list: '',
          ...sameUsage('show history pause resume run dry-run stop delete secret', 'ID…'),
          edit: 'ID FIELD VALUE…',
        },
        description: { en: 'List, pause, edit or run schedules', zh: '列出、暂停、修改或运行定时任务' },
        run: async (context) =>
          (await import('./command.ts')).runSchedules(
            { ...context, by: context.event.sender, place: context.event.place },
            context.event.args,
          ),
      },
    ],
    data: schedulesData,
    on: {
      approvalButtons: dryRunButton,
      describeGrantHolder: scheduleOfGrant,
      ...runHooks,
      channelBarred: pausePostingTo,
      channelMoved: moveSchedules,
      clockWentBack: repairSchedules,
      peopleRemoved: pauseOwnedBy,
      skillsInUse: (client) => allSchedules(client).flatMap(({ plan, state }) => (state === 'done' ? [] : plan.skills)),
    },
    tools: scheduleTools,
    scheduleSources: [taskSource],
    start({ app }) {
      startedAt = app.clock.now();
    },
    jobs: [
      {
        kind: 'schedule',
        fixedTime: true,
        repeatRules: repeatRulesOf,
        heldByPause: true,
        run: ({ client }, id) => client.commit(() => fireIfDue(client, id, startedAt)),
      },
      {
        kind: 'firing',
        heldByPause: true,
        run: (context, subject, signal, host) => startNext(context, scheduleOf(subject), starting, host, signal),
        quarantine: {
          giveUp: (client, subject) => failNext(client, scheduleOf(subject)),
          what: (language) => scheduleMessages[language].startOfRun,
        },
      },
    ],
  };
}
