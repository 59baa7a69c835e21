// A pause aborts work in flight, just as a shutdown does. The work's rows remain, and it resumes from them.

import { setMaxListeners } from 'node:events';
import { type Pause, pauseIn, pauses } from '../budget/pause.ts';
import { commandPrefix } from '../chat/platforms.ts';
import type { Client } from '../clients/client.ts';
import { pauseMessages } from '../messages/pause.ts';
import { getConversation, turnItems } from '../store/conversations.ts';
import { INSTALL, type Store } from '../store/database.ts';
import { enqueueMessage, placeOf } from '../store/outbox.ts';
import { awaitingStep } from '../store/runs.ts';
import { findSeen, firstTime } from '../store/state.ts';

export class PauseGate {
  readonly #controllers = new Map<string, AbortController>();
  /** The stores whose work may be waiting for a resume. */
  readonly #held = new Set<string>();

  constructor(
    private readonly install: Store,
    private readonly wake: (id: string) => void,
  ) {}

  /** Returns the store's pause, if any, and arranges to wake the store when it ends. */
  on(id: string): Pause | undefined {
    const pause = pauseIn(pauses(this.install), id);
    if (pause) this.#held.add(id);
    return pause;
  }

  /** Runs the work with a signal that aborts on shutdown, or when the store is paused. */
  async during<T>(id: string, stopSignal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = this.#controllers.get(id) ?? new AbortController();
    this.#controllers.set(id, controller);
    // `AbortSignal.any` would leak memory on these long-lived signals for each piece of work.
    const [own, sources] = [new AbortController(), [stopSignal, controller.signal]];
    const abort = () => own.abort();
    setMaxListeners(0, own.signal, controller.signal);
    for (const source of sources) source.addEventListener('abort', abort);
    if (stopSignal.aborted || this.on(id)) abort();
    try {
      return await work(own.signal);
    } finally {
      for (const source of sources) source.removeEventListener('abort', abort);
    }
  }

  /**
   * Aborts paused work and wakes resumed stores. Call it right after each commit to steward.db, before other work runs.
   */
  refresh(): void {
    const all = pauses(this.install);
    for (const [id, controller] of all.size ? this.#controllers : []) {
      if (pauseIn(all, id) && this.#controllers.delete(id)) controller.abort();
    }
    for (const id of this.#held) if (!pauseIn(all, id) && this.#held.delete(id)) this.wake(id);
  }
}

/** Tells people who are waiting for an answer about the pause, once for each conversation. */
export function tellPaused(client: Client, pause: Pause): void {
  for (const id of awaitingStep(client).keys()) {
    const key = `paused:${pause.at}:${id}`;
    if (findSeen(client, key)) continue;
    const [conversation, items] = [getConversation(client, id), turnItems(client, id)];
    if (conversation.brief || (items.length && items.every(({ item }) => item.kind === 'reset'))) continue;
    const messages = pauseMessages[client.settings.language];
    const all = pauses(client.install).has(INSTALL);
    const resume = `${commandPrefix(client, conversation.channel)}resume${all ? ' all' : ''}`;
    const text = conversation.clientFacing ? messages.keptForGuest : messages.kept(resume);
    client.commit(() => firstTime(client, key) && enqueueMessage(client, placeOf(conversation), text));
  }
}
