// Decides which of a client's waiting conversations takes its next free slot.
import type { WaitingConversation } from '../store/runs.ts';

/** Highest first: a person's run under way, a person's new request, a schedule under way, a schedule's new firing. */
const RANKS = 4;
const rankOf = ({ scheduled, underWay }: WaitingConversation): number => (scheduled ? 2 : 0) + (underWay ? 0 : 1);

/** A rank that has been passed over this often goes next, to prevent starvation. */
const MAX_PASSED_OVER = 8;

/** Schedules leave a quarter of the slots free, so that a person need not wait for a slow model call to end. */
export const scheduleSlots = (slots: number): number => Math.max(1, slots - Math.ceil(slots / 4));

export class Priority {
  readonly #passedOver = new Array<number>(RANKS).fill(0);
  /** The sequence number of each conversation's latest step. */
  readonly #lastStart = new Map<string, number>();
  #starts = 0;

  /** Picks one of `ready`, which is in order of arrival, and counts it as started. */
  pick(ready: WaitingConversation[]): WaitingConversation | undefined {
    const lastStart = ({ conversation }: WaitingConversation) => this.#lastStart.get(conversation) ?? 0;
    const heads = new Array<WaitingConversation | undefined>(RANKS).fill(undefined);
    for (const candidate of ready) {
      const head = heads[rankOf(candidate)];
      if (!head || lastStart(candidate) < lastStart(head)) heads[rankOf(candidate)] = candidate;
    }
    const overdue = heads.find((head, rank) => head && (this.#passedOver[rank] ?? 0) >= MAX_PASSED_OVER);
    const chosen = overdue ?? heads.find(Boolean);
    if (!chosen) return undefined;
    for (const [rank, head] of heads.entries()) {
      if (head) this.#passedOver[rank] = head !== chosen ? (this.#passedOver[rank] ?? 0) + 1 : 0;
    }
    this.#lastStart.set(chosen.conversation, ++this.#starts);
    return chosen;
  }

  /** Forgets the conversations that are no longer waiting. */
  keepOnly(waiting: ReadonlyMap<string, unknown>): void {
    for (const conversation of this.#lastStart.keys())
      if (!waiting.has(conversation)) this.#lastStart.delete(conversation);
  }
}
