import { and, desc, eq, gt, inArray, type SQL, sql } from 'drizzle-orm';
import { type HistoryKind, history } from './client-schema.ts';
import type { Conversation } from './conversations.ts';
import type { Store } from './database.ts';

export type HistoryRow = typeof history.$inferSelect;
type Entry = Omit<typeof history.$inferInsert, 'channel' | 'thread' | 'audience' | 'at'> & { at?: number };
type Where = Pick<HistoryRow, 'channel' | 'audience'> & { thread?: string | null };

/** Returns the row's id, unless that message is there already. */
export function addHistory(store: Store, { channel, thread, audience }: Where, entry: Entry): number | undefined {
  const { changes, lastInsertRowid } = store.db
    .insert(history)
    .values({ channel, thread: thread ?? '', audience, at: store.clock.now(), ...entry })
    .onConflictDoNothing()
    .run();
  return changes ? Number(lastInsertRowid) : undefined;
}

const inConversation = ({ channel, thread, audience }: Conversation) =>
  and(eq(history.channel, channel), eq(history.thread, thread ?? ''), eq(history.audience, audience));

const latest = (store: Store, which: SQL | undefined, limit: number): HistoryRow[] =>
  store.db.select().from(history).where(which).orderBy(desc(history.id)).limit(limit).all();

// The unary plus keeps SQLite on the index of places, which is the narrower.
const ofKind = (...kinds: HistoryKind[]) => inArray(sql`+${history.kind}`, kinds);

/** The latest of what people said to each other here since the model last listened, oldest first. */
export const overheard = (store: Store, conversation: Conversation, limit: number): HistoryRow[] =>
  latest(
    store,
    and(inConversation(conversation), ofKind('overheard'), gt(history.id, conversation.heardRow)),
    limit,
  ).reverse();

/** What people last asked here, the latest first. */
export const latestAsked = (store: Store, conversation: Conversation, limit: number): HistoryRow[] =>
  latest(store, and(inConversation(conversation), ofKind('asked')), limit);

/** What was said and done here after that row, oldest first. */
export const historySince = (store: Store, conversation: Conversation, row: number, limit: number): HistoryRow[] =>
  store.db
    .select()
    .from(history)
    .where(and(inConversation(conversation), ofKind('asked', 'overheard', 'answer', 'tool'), gt(history.id, row)))
    .orderBy(history.id)
    .limit(limit)
    .all();

/** The latest of what was said and done here, oldest first. */
export const recentHistory = (store: Store, conversation: Conversation, limit: number): HistoryRow[] =>
  latest(store, and(inConversation(conversation), ofKind('asked', 'overheard', 'answer', 'tool')), limit).reverse();
