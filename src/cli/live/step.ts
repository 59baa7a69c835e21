// What the live tests of platforms and models share: a time limit for each step, and how a step is reported.

import type { Environment } from '../../core/config/environment.ts';
import type { Language } from '../../core/messages/language.ts';
import { type Clock, SECOND } from '../../core/util/clock.ts';
import type { Finding } from '../../core/util/errors.ts';
import { TimeoutError, withTimeout } from '../../core/util/timeout.ts';
import type { LiveMessages } from '../messages/live.ts';

export interface LiveContext {
  env: Environment;
  clock: Clock;
  language: Language;
  messages: LiveMessages;
  /** When the whole test must be over, clean-up included. */
  deadline: number;
  /** Aborted by Ctrl-C. */
  signal: AbortSignal;
}

export type Outcome = Omit<Finding, 'subject'>;

export const passed = (detail: string): Outcome => ({ level: 'ok', detail });
export const skipped = (detail: string): Outcome => ({ level: 'warning', detail });
export const failed = (detail: string, fix: string): Outcome => ({ level: 'problem', detail, fix });

/** The test stopped waiting. The work may still take effect. */
export class Timeout extends Error {}

/** Fails with a `Timeout` after `ms`, or once `signal` aborts. */
export function within<T>(context: LiveContext, ms: number, work: Promise<T>, signal?: AbortSignal): Promise<T> {
  const { clock, messages } = context;
  // After an interrupt nobody waits for the work, which may still fail.
  work.catch(() => {});
  return withTimeout(clock, ms, () => work, signal).catch((error: unknown) => {
    if (signal?.aborted) throw new Timeout(messages.notRun.interrupted);
    throw error instanceof TimeoutError ? new Timeout(messages.timedOut(Math.max(1, Math.round(ms / SECOND)))) : error;
  });
}

/** Matches the errors of adapters and SDKs for a connection that was never made. */
export const UNREACHABLE =
  /could not be reached|connection error|fetch failed|\bproxy\b|\bECONN|ENOTFOUND|EAI_AGAIN|CERT/i;
