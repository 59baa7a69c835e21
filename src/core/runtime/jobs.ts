import { AsyncResource } from 'node:async_hooks';
import PQueue from 'p-queue';
import { finishErasure } from '../../features/forget/jobs.ts';
import type { Occasion } from '../../features/learning/checkpoint.ts';
import { consolidate } from '../../features/memory/consolidate.ts';
import { fireIfDue } from '../../features/schedules/calendar.ts';
import { startNext } from '../../features/schedules/start-firing.ts';
import { checkBackground } from '../../features/shell/background.ts';
import { restConversation, reviewWhenQuiet } from '../agent/idle.ts';
import type { Library } from '../clients/client.ts';
import { refreshCard } from '../decisions/approval-card.ts';
import { expireApproval, pendingApprovals } from '../decisions/approvals.ts';
import { expireProposal } from '../decisions/proposals.ts';
import { sweepIndex } from '../search/tables.ts';
import { emptyLog } from '../store/database.ts';
import type { TimerKind } from '../store/timers.ts';
import type { ClientContext } from '../tools/tool.ts';
import type { Services } from './step-scheduler.ts';

/** It may run twice for one timer, if the process stops before the timer is cleared. */
type TimerHandler = (context: ClientContext, subject: string, closing: AbortSignal) => unknown;

/** Every client's night falls at once, and people's requests must not queue behind that at the provider. */
const UPKEEP_AT_ONCE = 3;

/** The work keeps its own async context, by which a crash is traced to it and not to the work before it. */
const enqueue = (queue: PQueue, work: () => Promise<unknown>) => queue.add(AsyncResource.bind(work));

/** Trials take turns, apart from upkeep, which must not wait minutes behind one. */
export function trialRunner(services: Services) {
  const trials = new PQueue({ concurrency: 1 });
  return (library: Library, id: string, closing: AbortSignal) =>
    enqueue(
      trials,
      async () =>
        closing.aborted ||
        (await import('../../features/learning/trials/trial.ts')).runTrial(services, library, id, closing),
    );
}

export function timerHandlers(
  services: Services,
  runTrial: ReturnType<typeof trialRunner>,
): Record<TimerKind, TimerHandler> {
  const { registry } = services;
  const startedAt = registry.clock.now();
  const upkeep = new PQueue({ concurrency: UPKEEP_AT_ONCE });
  const starting = new Set<string>();
  const inTurn =
    (handler: TimerHandler): TimerHandler =>
    (context, subject, closing) =>
      enqueue(upkeep, async () => closing.aborted || handler(context, subject, closing));
  return {
    approval: ({ client }, id) => expireApproval(client, id),
    proposal: ({ client }, id) => expireProposal(client, id),
    command: ({ client }, id) => checkBackground(client, id),
    schedule: ({ client }, id) => client.commit(() => fireIfDue(client, id, startedAt)),
    firing: (context, subject, closing) => startNext(context, subject.split(':')[0] ?? '', starting, services, closing),
    idle: restConversation,
    review: inTurn(reviewWhenQuiet),
    consolidate: inTurn(async (context, occasion, closing) => {
      await consolidate(context, occasion !== 'dated', closing);
      if (occasion === 'nightly')
        await (await import('../../features/learning/procedures.ts')).proposeProcedures(context, closing);
    }),
    checkpoint: inTurn(async (context, subject, closing) => {
      const [conversation, occasion] = subject.split(':') as [string, Occasion];
      await (await import('../../features/learning/checkpoint.ts')).checkpoint(
        context,
        conversation,
        occasion,
        closing,
      );
    }),
    curate: inTurn(async (context, _, closing) =>
      (await import('../../features/learning/curator.ts')).curateByNight(context, closing),
    ),
    trial: ({ client }, id, closing) => runTrial(client.library, id, closing),
    evolve: async (context, id, closing) =>
      (await import('../../features/learning/evolution/evolve.ts')).evolve(context, id, closing),
    cards: async ({ client }) =>
      (await import('../../features/learning/trials/cards.ts')).refreshCards(registry, client),
    outcomes: inTurn(async ({ client }, skill) =>
      (await import('../../features/learning/outcomes/regression.ts')).weighSkill(registry, client, skill),
    ),
    provider: async ({ client, search, log, toolbox: { connectMemory: connect } }, _, closing) =>
      connect &&
      (await import('../../features/memory-providers/sync.ts')).syncProviders(
        { client, connect, closing },
        search,
        log,
      ),
    retain: inTurn(async ({ client, search }, _, closing) =>
      (await import('../../features/retention/retain.ts')).retain(client, search, closing),
    ),
    restored: ({ client }) =>
      client.commit(() => {
        for (const approval of pendingApprovals(client)) refreshCard(client, approval);
      }),
    erase: ({ client, search }, id, closing) => finishErasure(client, search, id, closing),
    sweep: async ({ client }, _, closing) => {
      await sweepIndex(client, closing);
      emptyLog(client);
    },
    purge: ({ client }) => emptyLog(client),
  };
}
