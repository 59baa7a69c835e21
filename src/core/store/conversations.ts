import { and, eq, gte, isNull, sql } from 'drizzle-orm';
import type { Scope } from '../chat/audience.ts';
import type { ChatTarget } from '../chat/events.ts';
import type { CommandItem, InboxItem, TurnItem } from '../chat/inbox.ts';
import { type Address, newId } from '../util/ids.ts';
import { conversations, inbox, type TaskSpec } from './client-schema.ts';
import { outbox } from './common-schema.ts';
import type { Store } from './database.ts';
import { deleter, finder, given, inserter, prepared, preparedFor, updater } from './prepared.ts';

export type Conversation = typeof conversations.$inferSelect;

const byId = finder(conversations, 'id');
const byPlace = prepared((db) =>
  db
    .select()
    .from(conversations)
    .where(
      and(
        isNull(conversations.brief),
        eq(conversations.channel, given('channel')),
        sql`${conversations.thread} is ${given('thread')}`,
      ),
    ),
);

export function getConversation(store: Store, id: string): Conversation {
  const conversation = byId(store, { id });
  if (!conversation) throw new Error(`There is no conversation ${id}`);
  return conversation;
}

/** The scope must match too, so a channel that becomes shared starts a new conversation without the team's messages. */
export const findConversation = (store: Store, place: ChatTarget, scope: Scope): Conversation | undefined =>
  byPlace(store)
    .all({ channel: place.channel, thread: place.thread })
    .find(({ audience, clientFacing }) => audience === scope.audience && clientFacing === scope.clientFacing);

const insertConversation = preparedFor((db, row: typeof conversations.$inferInsert) =>
  db.insert(conversations).values(row).returning(),
);

export function createConversation(store: Store, place: ChatTarget, scope: Scope, brief?: TaskSpec): Conversation {
  const { audience, clientFacing } = scope;
  const row = { id: newId(), ...place, audience, clientFacing, brief, voices: [], activeAt: store.clock.now() };
  return insertConversation(store, row).get(row);
}

export const updateConversation = updater(conversations, conversations.id);

export const conversationsIn = (store: Store, channel: Address, since = 0): Conversation[] =>
  store.db
    .select()
    .from(conversations)
    .where(and(isNull(conversations.brief), eq(conversations.channel, channel), gte(conversations.activeAt, since)))
    .all();

export const allCompressions = (store: Store): number =>
  store.db
    .select({ total: sql<number>`total(${conversations.compressions})` })
    .from(conversations)
    .get()?.total ?? 0;

export function moveChannel(store: Store, from: Address, to: Address): void {
  store.db.update(conversations).set({ channel: to }).where(eq(conversations.channel, from)).run();
  store.db.update(outbox).set({ channel: to, sent: [] }).where(eq(outbox.channel, from)).run();
}

/** A state key that is set while the platform's copy of the thread may hold more than history does. */
export const unreadThreadKey = (conversation: string): string => `unheard-files:${conversation}`;

export interface InboxRow<Item extends InboxItem> {
  id: number;
  item: Item;
  at: number;
}

const addToInbox = inserter(inbox);

export function addTurnItem(store: Store, conversation: string, item: TurnItem): void {
  addToInbox(store, { conversation, item, at: store.clock.now() });
}

export function queueCommand(store: Store, item: CommandItem): void {
  addToInbox(store, { item, at: store.clock.now() });
}

const inboxOf = prepared((db) =>
  db
    .select()
    .from(inbox)
    .where(sql`${inbox.conversation} is ${given('conversation')}`)
    .orderBy(inbox.id),
);

export const turnItems = (store: Store, conversation: string) =>
  inboxOf(store).all({ conversation }) as InboxRow<TurnItem>[];

export const queuedCommands = (store: Store) => inboxOf(store).all({ conversation: null }) as InboxRow<CommandItem>[];

export const removeFromInbox = deleter(inbox.id);

/** Turns an inbox row into an item of that conversation, keeping its position among the messages. */
export function moveToConversation(store: Store, id: number, conversation: string, item: TurnItem): void {
  store.db.update(inbox).set({ conversation, item }).where(eq(inbox.id, id)).run();
}

/** Does nothing if the row has been handed to a conversation. */
export function removeQueuedCommand(store: Store, id: number): void {
  store.db
    .delete(inbox)
    .where(and(eq(inbox.id, id), isNull(inbox.conversation)))
    .run();
}
