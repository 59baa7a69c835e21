import { and, desc, eq, gt } from 'drizzle-orm';
import { history } from './client-schema.ts';
import type { Conversation } from './conversations.ts';
import type { Store } from './database.ts';

export type HistoryRow = typeof history.$inferSelect;
type Entry = Omit<typeof history.$inferInsert, 'channel' | 'thread' | 'audience' | 'at'> & { at?: number };
type Where = Pick<HistoryRow, 'channel' | 'audience'> & { thread?: string | null };

export function addHistory(store: Store, { channel, thread, audience }: Where, entry: Entry): void {
  store.db
    .insert(history)
    .values({ channel, thread: thread ?? '', audience, at: store.clock.now(), ...entry })
    .onConflictDoNothing()
    .run();
}

/** The latest of what people said to each other here since the model last listened, oldest first. */
export const overheard = (store: Store, conversation: Conversation, limit: number): HistoryRow[] =>
  store.db
    .select()
    .from(history)
    .where(
      and(
        eq(history.channel, conversation.channel),
        eq(history.thread, conversation.thread ?? ''),
        eq(history.audience, conversation.audience),
        eq(history.kind, 'overheard'),
        gt(history.id, conversation.heardRow),
      ),
    )
    .orderBy(desc(history.id))
    .limit(limit)
    .all()
    .reverse();
