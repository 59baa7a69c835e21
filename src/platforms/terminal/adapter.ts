// The bot's side of the terminal chat. Chats attach in this process or through the control socket, and all of
// them see the same conversation.

import type { Outgoing, PersonEvent } from '../../core/chat/events.ts';
import { type PlatformAdapter, type PlatformHost, SendError } from '../../core/chat/platform.ts';
import { messageOf } from '../../core/util/errors.ts';
import { newId, TERMINAL } from '../../core/util/ids.ts';

export type Input =
  | { kind: 'message'; text: string }
  | { kind: 'command'; name: string; args: string }
  | { kind: 'press'; action: string; input?: string };

export type Update =
  /** A new message, or the full text of an edited one. */
  | { kind: 'message'; id: string; message: Outgoing }
  | { kind: 'removed'; id: string }
  /** `inputs` counts this chat's inputs, so that the chat can recognise a stale "not busy". */
  | { kind: 'state'; busy: boolean; inputs: number }
  /** The input was not stored. */
  | { kind: 'failed'; reason: string }
  | { kind: 'closed' };

export interface Attachment {
  send(input: Input): void;
  detach(): void;
}

export type Attach = (show: (update: Update) => void) => Attachment;

export interface TerminalAdapter extends PlatformAdapter {
  attach: Attach;
}

interface Viewer {
  show(update: Update): void;
  inputs: number;
  lastState?: string;
}

const RETRY_MS = 2000;
const BUSY_POLL_MS = 40;
const EDIT_INTERVAL_MS = 80;

export function createTerminalAdapter(host: PlatformHost): TerminalAdapter {
  const viewers = new Set<Viewer>();
  let cancelPoll: (() => void) | undefined;

  function broadcastState(): void {
    cancelPoll = undefined;
    if (viewers.size === 0) return;
    const busy = host.busy(TERMINAL);
    for (const viewer of viewers) {
      const state = `${busy} ${viewer.inputs}`;
      if (viewer.lastState === state) continue;
      viewer.lastState = state;
      viewer.show({ kind: 'state', busy, inputs: viewer.inputs });
    }
    if (busy) watchState();
  }

  function watchState(): void {
    cancelPoll ??= host.clock.after(BUSY_POLL_MS, broadcastState);
  }

  function broadcast(update: Update): void {
    for (const viewer of viewers) viewer.show(update);
    watchState();
  }

  function deliver(id: string, message: Outgoing): void {
    if (viewers.size === 0) throw new SendError('later', 'No terminal chat is open', RETRY_MS);
    broadcast({ kind: 'message', id, message });
  }

  function toEvent(input: Input): PersonEvent {
    const messageId = newId();
    const eventBase = {
      key: `terminal:${messageId}`,
      place: { channel: TERMINAL },
      sender: { id: TERMINAL, name: 'Operator', outsider: false },
      direct: true,
      external: false,
    };
    if (input.kind !== 'message') return { ...input, ...eventBase };
    return { ...input, ...eventBase, messageId, at: host.clock.now(), addressee: 'bot', inThread: false };
  }

  return {
    platform: 'terminal',
    start() {},
    async stop() {
      for (const viewer of viewers) viewer.show({ kind: 'closed' });
      viewers.clear();
      cancelPoll?.();
      cancelPoll = undefined;
    },
    health: () => ({ ok: true }),
    split: (markdown) => [markdown],
    editIntervalMs: () => EDIT_INTERVAL_MS,
    async send(_place, message) {
      const id = newId();
      deliver(id, message);
      return id;
    },
    edit: async (_place, id, message) => deliver(id, message),
    remove: async (_place, id) => broadcast({ kind: 'removed', id }),
    attach(show) {
      const viewer: Viewer = { show, inputs: 0 };
      viewers.add(viewer);
      watchState();
      return {
        send(input) {
          if (!viewers.has(viewer)) return;
          try {
            host.accept(toEvent(input));
          } catch (error) {
            host.log.error({ err: error }, 'terminal input was not stored');
            show({ kind: 'failed', reason: messageOf(error) });
          }
          viewer.inputs++;
          watchState();
        },
        detach: () => void viewers.delete(viewer),
      };
    },
  };
}
