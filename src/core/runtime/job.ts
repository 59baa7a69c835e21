import type { AdminApp } from '../clients/app.ts';
import type { Client } from '../clients/client.ts';
import type { Language } from '../messages/language.ts';
import type { RepeatRule } from '../queue/queue.ts';
import type { ClientContext, PlatformReaders } from '../tools/tool.ts';
import type { Address } from '../util/ids.ts';
import type { Log } from '../util/log.ts';

/** What the running bot gives a feature's background work. */
export interface FeatureHost {
  app: AdminApp;
  log: Log;
  contextFor(client: Client): ClientContext;
  /** The connected platforms, for reading only. */
  channels: PlatformReaders;
  /** Asks the platform who reads the channel now, which may change its audience. */
  checkReaders(channel: Address): Promise<void>;
  /** Aborts when the bot begins to stop. */
  closing: AbortSignal;
}

/**
 * Handles the timers of one kind. A timer is a row, written by `setTimer`, so it survives a restart.
 * It may run twice, if the process stops before the row is cleared. One that throws is tried again in ten minutes.
 */
export interface Job {
  /** Stored in each timer, so it must never change. */
  kind: string;
  /** It waits while the client is paused. */
  heldByPause?: boolean;
  /** It expires or deletes things for their age, so it waits while the system clock looks wrong. */
  dependsOnAge?: boolean;
  /** Only a few such jobs run at once, so that every client's nightly work does not slow people's requests. */
  lowPriority?: boolean;
  /** Its timers hold a time on the calendar, not the end of a wait, so they stay as they are when the clock goes back. */
  fixedTime?: boolean;
  /** When its timers recur. A queue with schedulers of its own then wakes the worker at those times too. */
  repeatRules?(client: Client): RepeatRule[];
  /**
   * For a timer that has crashed or hung the bot twice, which is otherwise tried again in a day.
   * `giveUp` runs in the transaction that drops the timer, and `what` names the work to the operators.
   */
  quarantine?: { giveUp(client: Client, subject: string): void; what(language: Language): string };
  run(context: ClientContext, subject: string, signal: AbortSignal, host: FeatureHost): unknown;
  /** For a timer in the install's database. */
  runForInstall?(subject: string, signal: AbortSignal, host: FeatureHost): unknown;
}

/** Runs again and again while the bot does. Nothing of it is stored. */
export interface PeriodicTask {
  everyMs: number;
  firstAfterMs?: number;
  run(host: FeatureHost): unknown;
}
