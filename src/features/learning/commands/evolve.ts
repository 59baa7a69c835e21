// `/skills evolve NAME [stop]`.

import { erasures } from '../../../core/agent/erasures.ts';
import { privateOwner } from '../../../core/chat/audience.ts';
import type { Owner } from '../../../core/cli/request.ts';
import { isOperator } from '../../../core/clients/roles.ts';
import { firstTime } from '../../../core/store/state.ts';
import { setTimer } from '../../../core/store/timers.ts';
import type { ClientContext } from '../../../core/tools/tool.ts';
import { UserError } from '../../../core/util/errors.ts';
import { newId, shortId } from '../../../core/util/ids.ts';
import { escapeMarkdown } from '../../../core/util/text.ts';
import {
  cardPlaces,
  locate,
  reconcile,
  recordOf,
  requireSay,
  type SkillsContext,
  type Subcommand,
} from '../../skills/index.ts';
import { evolve, stopEvolution } from '../evolution/evolve.ts';
import {
  allJobs,
  getJob,
  isRunning,
  type Job,
  keepCases,
  messagesOf,
  progressOf,
  reportOf,
  showProgress,
} from '../evolution/jobs.ts';
import { byRequest, LEAST_REQUESTS, type Split, split } from '../evolution/split.ts';
import { waitingFor } from '../evolution/winner.ts';
import { casesAt } from './cases.ts';

/** The skill is there, but cannot be evolved just now. */
export class NotReady extends UserError {}

const runningFor = ({ client }: SkillsContext, name: string): Job | undefined =>
  allJobs(client).find((job) => job.name === name && isRunning(client, job));

/** It starts nothing. */
export function planEvolution(context: SkillsContext, written: string): { job: Job; cases: Split } {
  const { client, by, places } = context;
  const words = messagesOf(client);
  for (const library of context.libraries) reconcile(library);
  const { library, name } = locate(context, written);
  const live = recordOf(library, name)?.hash;
  if (!live || name.startsWith('core/')) throw new UserError(words.usage);
  const budgetUsd = client.settings.trials.evolve_usd;
  if (budgetUsd <= 0) throw new NotReady(words.noBudget);
  if (runningFor(context, name)) throw new NotReady(words.already(escapeMarkdown(name)));
  const waiting = waitingFor(client, library, name);
  if (waiting) throw new NotReady(words.waiting(escapeMarkdown(name), shortId(waiting)));
  // Others will read the skill, so it learns nothing from a DM, even the asker's own.
  const subjects = casesAt(context, name).subjects.filter(({ scope }) => !privateOwner(scope.audience));
  const requests = byRequest(subjects).length;
  if (requests < LEAST_REQUESTS) throw new NotReady(words.tooFew(escapeMarkdown(name), requests, LEAST_REQUESTS));
  const cases = split(subjects);
  const decidesHere = !client.settings.review_channel && (library.parent || isOperator(client, by.id));
  const job: Job = {
    id: newId(),
    name,
    own: Boolean(library.parent),
    live,
    budgetUsd,
    training: cases.training.length,
    heldOut: cases.heldOut.length,
    audience: cases.training.some(({ scope }) => scope.audience === 'team') ? 'team' : 'shared',
    erasures: erasures(client),
    places,
    cardPlaces: decidesHere || places.length === 0 ? places : cardPlaces(client, library),
    tried: 0,
    kept: 0,
    usd: 0,
  };
  return { job, cases };
}

function start(context: SkillsContext, written: string): Job {
  const { client, key } = context;
  const { job, cases } = planEvolution(context, written);
  client.commit(() => {
    // A chat command runs again after a crash.
    if (key && !firstTime(client, `evolve:${key}`)) return;
    keepCases(client, job, cases);
    showProgress(client, job);
    setTimer(client, 'evolve', job.id, client.clock.now());
  });
  return job;
}

function stop(context: SkillsContext, job: Job | undefined): Job {
  const { client } = context;
  requireSay(context, client.library);
  if (!isRunning(client, job)) throw new UserError(messagesOf(client).notRunning);
  stopEvolution(client, job);
  return job;
}

/** Starts or stops one. With `joins`, one that is running already is returned, and not refused. */
export function orderEvolution(context: SkillsContext, args: string, joins = false): Job {
  const [, written, stops] = /^(.+?)((?<!\s)\s+stop)?$/.exec(args.trim()) ?? [];
  if (!written) throw new UserError(messagesOf(context.client).usage);
  // It spends this client's money, and only stages.
  requireSay(context, context.client.library);
  for (const library of context.libraries) reconcile(library);
  const running = runningFor(context, locate(context, written).name);
  if (stops) return stop(context, running);
  return joins && running ? running : start(context, written);
}

export const evolveCommand: Subcommand = (context, args) => {
  const job = orderEvolution(context, args);
  const [shownAt, askedAt] = [job.places, context.places].map((places) => JSON.stringify(places));
  return shownAt === askedAt ? undefined : reportOf(context.client, job);
};

export function pressStop(context: SkillsContext, id: string): undefined {
  stop(context, getJob(context.client, id));
}

/** How an evolution stands. `alone`, with no bot to fire its timer, it is run to its end first. */
export async function followEvolution(
  context: ClientContext,
  id: string,
  alone: Owner['alone'],
): Promise<Pick<Job, 'ended'> & { text: string }> {
  const { client } = context;
  const before = getJob(client, id);
  if (isRunning(client, before)) {
    if (!alone) return { text: progressOf(client, before) };
    alone.showProgress(progressOf(client, before));
    await evolve(context, id, undefined, alone.showProgress);
  }
  const job = getJob(client, id);
  return { ended: job?.ended ?? 'stopped', text: job?.ended ? reportOf(client, job) : messagesOf(client).stopped };
}
