import { and, between, eq } from 'drizzle-orm';
import type { Audience } from '../../../core/chat/audience.ts';
import { history } from '../../../core/store/client-schema.ts';
import type { Store } from '../../../core/store/database.ts';
import { type HistoryRow, ID_SUFFIX } from '../../../core/store/history.ts';
import { given, prepared } from '../../../core/store/prepared.ts';
import { HOUR, MINUTE } from '../../../core/util/clock.ts';
import { sha256 } from '../../../core/util/ids.ts';

export const IMPORT_AUDIENCES = ['team', 'shared'] as const;

export type ImportedMessage = Pick<HistoryRow, 'thread' | 'at' | 'speaker' | 'text' | 'link'> & { id: string };

export interface ImportCounts {
  added: number;
  known: number;
  /** Of those added, the ones whose id another message already had. */
  reusedIds: number;
  /** Of those known, the ones that were imported for the other audience. */
  otherAudience: number;
}

/** A batch is one transaction, which blocks a running bot. */
export const BATCH = { messages: 500, characters: 1_000_000 };

const CHANNEL = 'import';

export const digestOf = (...parts: string[]): string => sha256(JSON.stringify(parts)).slice(0, 16);

const withIds = prepared((db) =>
  db
    .select()
    .from(history)
    .where(and(eq(history.channel, CHANNEL), between(history.messageId, given('from'), given('to')))),
);

const insert = prepared((db) =>
  db.insert(history).values({
    channel: CHANNEL,
    kind: 'imported',
    // The authors are not verified.
    untrusted: true,
    messageId: given('messageId'),
    audience: given('audience'),
    thread: given('thread'),
    speaker: given('speaker'),
    text: given('text'),
    link: given('link'),
    at: given('at'),
  }),
);

/** The same file read in another time zone still holds the same messages. */
function isSame(row: HistoryRow, { thread, speaker, text, at }: ImportedMessage): boolean {
  const apart = Math.abs(row.at - at);
  const sameTime = apart < 20 * HOUR && apart % (15 * MINUTE) === 0;
  return sameTime && row.thread === thread && row.speaker === speaker && row.text === text;
}

export function importMessages(store: Store, audience: Audience, messages: ImportedMessage[]): ImportCounts {
  return store.commit(() => {
    const counts = { added: 0, known: 0, reusedIds: 0, otherAudience: 0 };
    for (const message of messages) {
      const { id, thread, speaker, text, at } = message;
      const longId = `${id}${ID_SUFFIX}${digestOf(thread, speaker, text)}`;
      const holders = withIds(store).all({ from: id, to: id });
      const sameLongId = withIds(store).all({ from: longId, to: `${longId}~` });
      const known = [...holders, ...sameLongId].find((row) => isSame(row, message));
      if (known) {
        counts.known++;
        if (known.audience !== audience) counts.otherAudience++;
        continue;
      }
      insert(store).run({ ...message, audience, messageId: holders.length > 0 ? `${longId}:${at}` : id });
      counts.added++;
      counts.reusedIds += holders.length;
    }
    return counts;
  });
}
