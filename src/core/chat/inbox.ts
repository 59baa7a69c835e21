// What an inbox row can hold. These are stored, so their shapes are a file format.
import type { Scope } from './audience.ts';
import type { CommandEvent, MessageEvent, Outgoing, PressEvent, Sender } from './events.ts';

export const ROLES = ['operator', 'approver', 'member', 'guest'] as const;
export type Role = (typeof ROLES)[number];

/** A command. One that was typed as a message says when, and whether inside a Slack thread. */
export type Invocation = CommandEvent & { inThread?: boolean; at?: number };

/** Something other than a person's message that the model must act on. */
export interface AgentEvent {
  kind: 'event';
  origin: 'subagent' | 'background' | 'schedule';
  text: string;
  /** Material that comes with it, which is no instruction. */
  outside?: string;
  /** Where the outside text in it, or behind it, came from. */
  sources: string[];
  requesters: Sender[];
  /** The run that caused it. */
  parent?: string;
}

/** Read by a conversation's next step, in order. */
export type TurnItem =
  | { kind: 'message'; event: MessageEvent }
  | { kind: 'decision'; approval: string }
  /** The end of a call that was waiting. `run` is the one that delegated, if these are subagents' results. */
  | { kind: 'outcome'; call: number; text: string; untrusted: boolean; run?: string }
  | AgentEvent
  | { kind: 'reset' }
  | { kind: 'compress'; onlyFor?: Outgoing['onlyFor'] };

/** Handled at once, outside the queue. */
export type OrderItem =
  { kind: 'command'; event: Invocation; scope: Scope; role: Role } | { kind: 'press'; event: PressEvent };

export type InboxItem = TurnItem | OrderItem;
