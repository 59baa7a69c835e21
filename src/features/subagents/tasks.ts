// A subagent is a child conversation in its parent's place and audience. The parent parks, and no job waits.
// Call these inside a transaction.

import { eq } from 'drizzle-orm';
import type { ConversationContext } from '../../core/agent/context.ts';
import type { AgentHooks } from '../../core/agent/hooks.ts';
import { stopWork } from '../../core/agent/runs.ts';
import { clearTranscript } from '../../core/agent/transcript.ts';
import { action } from '../../core/chat/button-action.ts';
import { agentMessages } from '../../core/messages/agent.ts';
import { toolMessages } from '../../core/messages/tools.ts';
import {
  addTurnItem,
  createConversation,
  getConversation,
  removeFromInbox,
  turnItems,
} from '../../core/store/conversations.ts';
import type { Store } from '../../core/store/database.ts';
import { placeOf, upsertMessage } from '../../core/store/outbox.ts';
import { getRun, replyKey } from '../../core/store/runs.ts';
import { clip, clipMiddle, oneLine } from '../../core/util/text.ts';
import { tasks } from './tables.ts';

export type Task = typeof tasks.$inferSelect;

/** In the order that they were delegated. */
const tasksOf = (store: Store, parent: string): Task[] =>
  store.db.select().from(tasks).where(eq(tasks.parent, parent)).orderBy(tasks.id).all();

export function updateTask(store: Store, { id }: Task, change: Partial<Task>): void {
  store.db.update(tasks).set(change).where(eq(tasks.id, id)).run();
}

function dropTasks(store: Store, call: number): void {
  store.db.delete(tasks).where(eq(tasks.call, call)).run();
}

function showProgress({ client, conversation }: ConversationContext, call: number): void {
  const batch = tasksOf(client, conversation.id).filter((task) => task.call === call);
  const run = batch[0] && getRun(client, batch[0].run);
  if (run?.state !== 'parked' || conversation.brief || conversation.clientFacing) return;
  const { language } = client.settings;
  const status = toolMessages[language].subtasks(batch.filter(({ result }) => result !== null).length, batch.length);
  const buttons = [{ label: agentMessages[language].stop, action: action('stop', client, run.id) }];
  upsertMessage(client, replyKey(run), placeOf(conversation), { text: '', status, buttons }, 'open');
}

/** Starts as many of the conversation's waiting tasks as there is room for. */
function startTasks(context: ConversationContext, call: number): void {
  const { client, conversation } = context;
  const open = tasksOf(client, conversation.id).filter(({ result }) => result === null);
  const room = client.settings.limits.subagents - open.filter(({ child }) => child !== null).length;
  for (const task of open.filter(({ child }) => child === null).slice(0, Math.max(room, 0))) {
    const child = createConversation(client, placeOf(conversation), conversation, task.brief);
    const requesters = getRun(client, task.run)?.requesters ?? [];
    updateTask(client, task, { child: child.id });
    addTurnItem(client, child.id, {
      kind: 'event',
      origin: 'subagent',
      parent: task.run,
      requesters,
      text: task.goal,
      sources: task.sources,
    });
  }
  showProgress(context, call);
}

/** Saves a subagent's result. A failure does not stop the others, and the parent resumes when the last one ends. */
function finishTask(child: ConversationContext, result: string, failed: boolean): void {
  const { client } = child;
  const task = client.db.select().from(tasks).where(eq(tasks.child, child.conversation.id)).get();
  clearTranscript(child);
  if (!task) return;
  updateTask(client, task, { result: failed ? `Failed: ${result}` : result });
  const parent = { client, conversation: getConversation(client, task.parent) };
  startTasks(parent, task.call);
  const batch = tasksOf(client, task.parent).filter(({ call }) => call === task.call);
  if (batch.some((one) => one.result === null)) return;
  const each = Math.max(400, Math.floor(client.settings.limits.tool_result_chars / batch.length) - 200);
  const text = batch
    .map((one, index) => `## Task ${index + 1}: ${clip(oneLine(one.goal), 80)}\n${clipMiddle(one.result ?? '', each)}`)
    .join('\n\n');
  dropTasks(client, task.call);
  addTurnItem(client, task.parent, { kind: 'outcome', call: task.call, text, untrusted: true, run: task.run });
}

export const taskHooks: Partial<AgentHooks> = {
  runParked(context, _run, call) {
    if (call.waitsFor === 'tasks') startTasks(context, call.id);
  },
  runEnded(context, _run, ending) {
    const { brief } = context.conversation;
    if (ending && brief && !brief.firing) finishTask(context, ending.lastWord, ending.state !== 'done');
  },
  stopping(context, run) {
    // A subagent that has not started has no run to end, but its parent is waiting for it.
    if (!run && context.conversation.brief) finishTask(context, 'It was stopped before it began.', true);
    return false;
  },
  waitCancelled({ client, conversation }, call, by) {
    if (call.waitsFor !== 'tasks') return;
    const running = tasksOf(client, conversation.id).filter((task) => task.call === call.id && task.result === null);
    dropTasks(client, call.id);
    for (const child of running.flatMap((task) => task.child ?? [])) {
      for (const { id } of turnItems(client, child)) removeFromInbox(client, id);
      stopWork({ client, conversation: getConversation(client, child) }, by);
    }
  },
};
