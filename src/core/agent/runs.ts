// A run's beginning and its ends. Call these inside a transaction.

import { questionInput, questionTopic, todoKey } from '../../features/chat/tools.ts';
import { noteSkills, weighLater } from '../../features/learning/outcomes/record.ts';
import { getFiring, runIdFor } from '../../features/schedules/firings.ts';
import { endFiring } from '../../features/schedules/results.ts';
import { finishRun } from '../../features/schedules/run.ts';
import { backgroundIn, removeBackground } from '../../features/shell/background-rows.ts';
import { abandonTasks, finishTask } from '../../features/subagents/tasks.ts';
import type { Sender } from '../chat/events.ts';
import { teamPlaces } from '../clients/roles.ts';
import { refreshCard } from '../decisions/approval-card.ts';
import { closeApproval, everyone, getApproval, pendingApprovals } from '../decisions/approvals.ts';
import { endGrants } from '../decisions/grants.ts';
import { agentMessages } from '../messages/agent.ts';
import { userText } from '../model/model.ts';
import { removeFromInbox, turnItems } from '../store/conversations.ts';
import { latestAsked } from '../store/history.ts';
import {
  enqueueMessage,
  finalise,
  placeOf,
  retireCard,
  reviseCard,
  show,
  shownPost,
  withdraw,
} from '../store/outbox.ts';
import { addRun, getRun, openRun, type Run, replyKey, taskOf, updateRun } from '../store/runs.ts';
import { firstTime } from '../store/state.ts';
import { setTimer } from '../store/timers.ts';
import { HOUR, MINUTE } from '../util/clock.ts';
import { newId } from '../util/ids.ts';
import { escapeMarkdown } from '../util/text.ts';
import { type Call, closeCalls, isFinished, isPending, notRun, openCalls, updateCall } from './calls.ts';
import type { ConversationContext } from './context.ts';
import { note } from './prompt-blocks.ts';
import { append } from './transcript.ts';

export const isWorking = ({ client }: ConversationContext, run: Run): boolean =>
  getRun(client, run.id)?.state === 'working';

/** Makes the message being written final, or takes it down if there is no text. */
export function finishReply({ client, conversation }: ConversationContext, run: Run, text: string): void {
  if (text && !conversation.brief) show(client, replyKey(run), placeOf(conversation), { text }, 'final');
  else withdraw(client, replyKey(run));
  updateRun(client, run, { replies: run.replies + 1 });
}

function newRunId({ client, conversation: { brief } }: ConversationContext): string {
  const firing = brief?.firing === undefined ? undefined : getFiring(client, brief.firing);
  const id = firing?.trigger === 'due' ? runIdFor(firing) : undefined;
  return id && !getRun(client, id) ? id : newId();
}

function reviewLater({ client, conversation }: ConversationContext): void {
  if (conversation.brief) return;
  setTimer(client, 'review', conversation.id, client.clock.now() + client.settings.memory.review_minutes * MINUTE);
}

export function parkRun(context: ConversationContext, run: Run): void {
  finishReply(context, run, '');
  updateRun(context.client, run, { state: 'parked' });
  // It can wait for days.
  reviewLater(context);
}

function closeRun(context: ConversationContext, run: Run, state: 'done' | 'stopped' | 'failed'): void {
  const { client, conversation } = context;
  const now = client.clock.now();
  updateRun(client, run, { state, endedAt: now });
  endGrants(client, run.id);
  weighLater(client, run);
  if (conversation.brief) return;
  if (run.used.includes('update_todo')) finalise(client, todoKey(run.id));
  reviewLater(context);
  setTimer(client, 'idle', conversation.id, now + client.settings.limits.idle_hours * HOUR);
}

/** `lastWord` is its answer, or why it has none. */
export function endRun(
  context: ConversationContext,
  run: Run,
  state: 'done' | 'stopped' | 'failed',
  lastWord: string,
): void {
  closeRun(context, run, state);
  const { brief } = context.conversation;
  if (brief?.firing) finishRun(context, run, brief.firing, state, lastWord);
  else if (brief) finishTask(context, lastWord, state !== 'done');
}

function closeQuestion(context: ConversationContext, call: Call, result: string): void {
  const { question } = questionInput.parse(call.input);
  // One that was just answered has its answer on the card.
  if (firstTime(context.client, questionTopic(call.id)))
    reviseCard(context.client, questionTopic(call.id), { text: question }, 'final');
  updateCall(context, call, { state: 'done', result });
}

/** The run that will act for these people: the one at work, or a new one. A parked run gives way, and its card stays. */
export function runFor(context: ConversationContext, people: Sender[], origin: Run['origin'], parent?: string): Run {
  const { client, conversation } = context;
  const open = openRun(client, conversation.id);
  if (open?.state === 'working') {
    const requesters = everyone(...open.requesters, ...people);
    // A grant was given for what those people had asked.
    if (requesters.length > open.requesters.length) endGrants(client, open.id);
    updateRun(client, open, { requesters });
    return open;
  }
  if (open) {
    for (const call of openCalls(context)) {
      if (call.state === 'waiting' && call.waitsFor === 'person')
        closeQuestion(context, call, 'No button was pressed. See what follows.');
    }
    closeCalls(context);
    withdraw(client, replyKey(open));
    closeRun(context, open, 'done');
    // They can no longer offer a grant for that run.
    for (const approval of pendingApprovals(client, conversation.id)) refreshCard(client, approval);
  }
  const start = { id: newRunId(context), conversation: conversation.id, origin, parent, startedAt: client.clock.now() };
  const cause = parent === undefined ? undefined : getRun(client, parent);
  const run = addRun(client, {
    ...start,
    task: cause && taskOf(cause),
    asked: origin === 'message' ? latestAsked(client, conversation, 1)[0]?.id : undefined,
    followsSkill: origin === 'message' && conversation.skills.length > 0,
    state: 'working',
    requesters: everyone(...people),
    used: conversation.brief?.used ?? [],
    rounds: [],
  });
  if (!conversation.brief?.dry) noteSkills(client, run, run.used);
  return run;
}

function abandonCalls(context: ConversationContext, why: string, keepCards: boolean, by?: Sender): boolean {
  const unfinished = openCalls(context).filter((call) => !isFinished(call) && !(keepCards && isPending(call)));
  for (const call of unfinished) {
    const approval = call.approval === null ? undefined : getApproval(context.client, call.approval);
    if (approval && call.state === 'started') retireCard(context.client, approval.id);
    else if (approval?.state === 'pending' || approval?.state === 'approved') {
      closeApproval(context.client, approval, { state: 'cancelled', decidedBy: by });
    }
    if (call.state === 'waiting' && call.waitsFor === 'person') {
      closeQuestion(context, call, why);
      continue;
    }
    for (const child of call.waitsFor ? abandonTasks(context, call.id) : []) {
      for (const { id } of turnItems(context.client, child.conversation.id)) removeFromInbox(context.client, id);
      stopWork(child, by);
    }
    updateCall(context, call, { state: 'refused', result: `${why} ${notRun(context, call)}.` });
  }
  closeCalls(context);
  return unfinished.length > 0;
}

/** Ends the run and says why in plain words. The client's own people get a neutral line, and the team the cause. */
export function failRun(context: ConversationContext, run: Run, why: string, tellTeam = true): void {
  const { client, conversation } = context;
  const words = agentMessages[client.settings.language];
  abandonCalls(context, 'The run failed.', !conversation.brief);
  finishReply(context, run, conversation.clientFacing ? words.cannotAnswer : why);
  // What the team has been told of already, such as a cap, is no failure of a schedule.
  endRun(context, run, tellTeam || !conversation.brief ? 'failed' : 'stopped', why);
  if (conversation.brief || !conversation.clientFacing || !tellTeam) return;
  const notice = words.couldNotAnswer(escapeMarkdown(client.settings.name), conversation.channel, why);
  for (const place of teamPlaces(client)) enqueueMessage(client, place, notice);
}

/** Ends the conversation's run and background commands, and cancels its cards. False if there was nothing to stop. */
export function stopWork(context: ConversationContext, by?: Sender): boolean {
  const { client, conversation } = context;
  const run = openRun(client, conversation.id);
  if (conversation.brief?.firing) {
    // Its run may not have begun, and the firing must end all the same.
    for (const { id } of turnItems(client, conversation.id)) removeFromInbox(client, id);
    endFiring(client, conversation.brief.firing, { kind: 'stopped', why: '' });
  }
  const hadCalls = abandonCalls(context, 'A person stopped the work.', false, by);
  const commands = backgroundIn(client, conversation.id);
  for (const { id } of commands) removeBackground(client, id);
  if (commands.length) append(context, userText(note('Your background commands were stopped, and will not report.')));
  // A subagent that has not begun has no run, and its parent waits for it all the same.
  if (!run && conversation.brief) finishTask(context, 'It was stopped before it began.', true);
  if (!run) return hadCalls || commands.length > 0;
  // An unanswered request would otherwise be taken up again with the next message.
  append(context, userText(note('A person stopped the work on the request above. Do not resume it unless asked.')));
  const draft = shownPost(client, replyKey(run));
  if (draft) {
    const status = agentMessages[client.settings.language].stopped;
    show(client, replyKey(run), placeOf(conversation), { text: draft.text, status }, 'final');
  }
  endRun(context, run, 'stopped', 'A person stopped it.');
  return true;
}
