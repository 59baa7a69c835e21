// Counts what one batch did, and records each item so that no later import adds it again.

import { eq } from 'drizzle-orm';
import { leftOut } from '../../core/chat/chat-export.ts';
import { given, prepared } from '../../core/store/prepared.ts';
import { getState, setState } from '../../core/store/state.ts';
import { newId } from '../../core/util/ids.ts';
import type { ImportContext } from './audiences.ts';
import { digestOf } from './history/store.ts';
import type { Item, LeftOut } from './items.ts';
import type { LeftOutReason } from './messages.ts';
import { imported } from './tables.ts';

export interface Count {
  kind: Item['kind'];
  /** An audience, or the file that it went into. */
  where: string;
  added: number;
  known: number;
}

export interface Outcome {
  counts: Count[];
  left: LeftOut[];
}

const SALT = 'import-salt';

const byKey = prepared((db) =>
  db
    .select()
    .from(imported)
    .where(eq(imported.key, given('key'))),
);
const insert = prepared((db) =>
  db
    .insert(imported)
    .values({ key: given('key') })
    .onConflictDoNothing(),
);

export class Ledger {
  readonly outcome: Outcome = { counts: [], left: [] };
  readonly #salt: string;
  /** Replaces the table in a dry run. */
  readonly #dryRunKeys = new Set<string>();

  constructor(readonly context: ImportContext) {
    const salt = getState(context.client, SALT);
    this.#salt = salt ?? newId();
    if (!salt && !context.dryRun) setState(context.client, SALT, this.#salt);
  }

  has(kind: string, id: string): boolean {
    const key = digestOf(this.#salt, kind, id);
    return this.#dryRunKeys.has(key) || byKey(this.context.client).get({ key }) !== undefined;
  }

  /** Counts and records the item, and returns whether it is new. `present` means that it exists here already. */
  take(kind: Item['kind'], id: string, where = '', present = false): boolean {
    const { counts } = this.outcome;
    let count = counts.find((one) => one.kind === kind && one.where === where);
    if (!count) {
      count = { kind, where, added: 0, known: 0 };
      counts.push(count);
    }
    const fresh = !present && !this.has(kind, id);
    count[fresh ? 'added' : 'known']++;
    if (fresh || present) this.note(kind, id);
    return fresh;
  }

  note(kind: string, id: string): void {
    const key = digestOf(this.#salt, kind, id);
    if (this.context.dryRun) this.#dryRunKeys.add(key);
    else insert(this.context.client).run({ key });
  }

  leave(what: string, why: LeftOutReason, detail?: string): void {
    this.outcome.left.push(leftOut(what, why, detail));
  }
}
