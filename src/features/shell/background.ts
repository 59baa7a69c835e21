// A background command runs as long as its row exists. Only the caller that deletes the row reports the outcome, so it
// is reported at most once. A stored timer detects a row whose process was lost in a restart.

import type { ConversationContext } from '../../core/agent/context.ts';
import { note } from '../../core/agent/prompt-blocks.ts';
import { append } from '../../core/agent/transcript.ts';
import type { Client } from '../../core/clients/client.ts';
import { userText } from '../../core/model/model.ts';
import { addTurnItem, getConversation } from '../../core/store/conversations.ts';
import { addHistory } from '../../core/store/history.ts';
import { setTimer } from '../../core/store/timers.ts';
import { SECOND } from '../../core/util/clock.ts';
import { messageOf } from '../../core/util/errors.ts';
import type { Log } from '../../core/util/log.ts';
import { redact } from '../../core/util/secrets.ts';
import { clip, clipMiddle, oneLine } from '../../core/util/text.ts';
import { type BackgroundCommand, backgroundIn, getBackground, removeBackground } from './background-rows.ts';

const POLL_INTERVAL = 250;
const CHECK_INTERVAL = 15 * SECOND;
const SOURCE = 'run_command';

const running = new Set<string>();

export const titleOf = ({ id, command }: BackgroundCommand): string => `${id}: ${clip(oneLine(command), 200)}`;

function report(client: Client, id: string, outcome: string): void {
  client.commit(() => {
    const row = removeBackground(client, id);
    if (!row) return;
    const { conversation, requesters, run } = row;
    const text = clipMiddle(redact(`Command ${titleOf(row)}\n${outcome}`), client.settings.limits.tool_result_chars);
    const entry = { kind: 'tool', speaker: SOURCE, text, untrusted: true, run } as const;
    addHistory(client, getConversation(client, conversation), entry);
    addTurnItem(client, conversation, {
      kind: 'event',
      origin: 'background',
      text,
      sources: [SOURCE],
      requesters,
      parent: run,
    });
  });
}

export const scheduleCheck = (client: Client, id: string): void =>
  setTimer(client, 'command', id, client.clock.now() + CHECK_INTERVAL);

export function checkBackground(client: Client, id: string): void {
  if (running.has(id)) client.commit(() => scheduleCheck(client, id));
  else report(client, id, '[A restart cut it off, and its output is lost. It may have done part of its work.]');
}

interface Work {
  run(signal: AbortSignal): Promise<string>;
  shutdown: AbortSignal;
  log: Log;
}

/** Call this in the transaction that adds the row. It never rejects. */
export async function runInBackground(client: Client, id: string, { run, shutdown, log }: Work): Promise<void> {
  const cancel = new AbortController();
  const stop = () => cancel.abort();
  const logError = (error: unknown) => log.error({ err: error, client: client.id }, 'a background command was lost');
  let cancelPoll = () => {};
  const poll = () => {
    try {
      if (shutdown.aborted || !getBackground(client, id)) return stop();
      cancelPoll = client.clock.after(POLL_INTERVAL, poll);
    } catch (error) {
      logError(error);
      stop();
    }
  };
  running.add(id);
  shutdown.addEventListener('abort', stop);
  try {
    // Waits for that transaction to end, so that the command starts only if its row was committed.
    await Promise.resolve();
    poll();
    const outcome = await run(cancel.signal).catch((error: unknown) => `[It could not run: ${messageOf(error)}]`);
    if (!cancel.signal.aborted) report(client, id, outcome);
  } catch (error) {
    logError(error);
  } finally {
    cancelPoll();
    shutdown.removeEventListener('abort', stop);
    running.delete(id);
  }
}

/** Stops the conversation's background commands. False if it had none. */
export function stopBackground(context: ConversationContext): boolean {
  const commands = backgroundIn(context.client, context.conversation.id);
  for (const { id } of commands) removeBackground(context.client, id);
  if (commands.length) append(context, userText(note('Your background commands were stopped, and will not report.')));
  return commands.length > 0;
}
