// A background command runs as long as its row exists. Only the caller that deletes the row reports the outcome, so it
// is reported at most once. A stored timer detects a row whose process was lost in a restart.

import { eq } from 'drizzle-orm';
import type { ConversationContext } from '../../core/agent/context.ts';
import { note } from '../../core/agent/prompt-blocks.ts';
import { append } from '../../core/agent/transcript.ts';
import type { Client } from '../../core/clients/client.ts';
import { userText } from '../../core/model/model.ts';
import { addTurnItem, getConversation } from '../../core/store/conversations.ts';
import type { Store } from '../../core/store/database.ts';
import { addHistory } from '../../core/store/history.ts';
import { clearTimer, setTimer } from '../../core/store/timers.ts';
import { SECOND } from '../../core/util/clock.ts';
import { messageOf } from '../../core/util/errors.ts';
import type { Log } from '../../core/util/log.ts';
import { redact } from '../../core/util/secrets.ts';
import { clip, clipMiddle, oneLine } from '../../core/util/text.ts';
import { backgroundCommands } from './tables.ts';

const POLL_INTERVAL = 250;
const CHECK_INTERVAL = 15 * SECOND;
const SOURCE = 'run_command';

const running = new Set<string>();

type BackgroundCommand = typeof backgroundCommands.$inferSelect;

/** Call it inside a transaction. */
export function addBackground(client: Client, row: BackgroundCommand): void {
  client.db.insert(backgroundCommands).values(row).run();
  scheduleCheck(client, row.id);
}

const getBackground = (store: Store, id: string): BackgroundCommand | undefined =>
  store.db.select().from(backgroundCommands).where(eq(backgroundCommands.id, id)).get();

export const allBackground = (store: Store): BackgroundCommand[] => store.db.select().from(backgroundCommands).all();

export const backgroundIn = (store: Store, conversation: string): BackgroundCommand[] =>
  allBackground(store).filter((row) => row.conversation === conversation);

/** `runInBackground` polls the row, and kills the process once the row is gone. */
export function removeBackground(store: Store, id: string): BackgroundCommand | undefined {
  clearTimer(store, 'command', id);
  return store.db.delete(backgroundCommands).where(eq(backgroundCommands.id, id)).returning().get();
}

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

const scheduleCheck = (client: Client, id: string): void =>
  setTimer(client, 'command', id, client.clock.now() + CHECK_INTERVAL);

export function checkBackground(client: Client, id: string): void {
  if (running.has(id)) client.commit(() => scheduleCheck(client, id));
  else report(client, id, '[A restart cut it off, and its output is lost. It may have done part of its work.]');
}

type Work = { run(signal: AbortSignal): Promise<string>; shutdown: AbortSignal; log: Log };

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
