// Links and sessions say who someone is, never what they may do. They live in memory, so no file or backup holds one.
import { randomBytes } from 'node:crypto';
import type { Sender } from '../../core/chat/events.ts';
import type { Language } from '../../core/messages/language.ts';
import { type Clock, HOUR } from '../../core/util/clock.ts';
import { sha256 } from '../../core/util/ids.ts';

export const LINK_MINUTES = 10;
export const SESSION_LIFE = 12 * HOUR;
const MAX_FOR_ONE_PERSON = 20;

interface Pass {
  person: Sender;
  expiresAt: number;
}

export interface Session extends Pass {
  csrf: string;
  language?: Language;
  /** The Markdown reply to the last decision, shown once. */
  notice?: string;
}

export const newSecret = (): string => randomBytes(24).toString('hex');

/** Kept by hash, so that the time of a look-up says nothing of a secret. */
export class Passes<Kind extends Pass = Pass> {
  readonly #held = new Map<string, Kind>();

  constructor(readonly clock: Clock) {}

  add(pass: Kind): string {
    for (const [key, { expiresAt }] of this.#held) if (expiresAt <= this.clock.now()) this.#held.delete(key);
    const theirs = [...this.#held].filter(([, { person }]) => person.id === pass.person.id);
    for (const [key] of theirs.slice(0, 1 - MAX_FOR_ONE_PERSON)) this.#held.delete(key);
    const secret = newSecret();
    this.#held.set(sha256(secret), pass);
    return secret;
  }

  find(secret: string): Kind | undefined {
    const pass = this.#held.get(sha256(secret));
    return pass && pass.expiresAt > this.clock.now() ? pass : undefined;
  }

  drop(secret: string): void {
    this.#held.delete(sha256(secret));
  }
}
