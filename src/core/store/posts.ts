// The bot's own messages, by platform id. A reply to one quotes this client's record and never the platform's copy,
// which in a DM may be about another client, or hold text that was erased.
import { and, desc, eq, sql } from 'drizzle-orm';
import type { Audience } from '../chat/audience.ts';
import type { Address } from '../util/ids.ts';
import type { StoredMessage } from './chat-messages.ts';
import { answers, history, posts } from './client-schema.ts';
import type { Store } from './database.ts';
import { finder, given, prepared, preparedFor, upserter } from './prepared.ts';

type Post = typeof posts.$inferSelect;

const upsertPost = preparedFor((db, post: Post) => {
  const set = { history: post.history, text: post.text, audience: post.audience };
  return db
    .insert(posts)
    .values(post)
    .onConflictDoUpdate({ target: [posts.channel, posts.messageId], set });
});
const postById = finder(posts, 'channel', 'messageId');
const upsertAnswer = upserter(answers, answers.channel, answers.messageId);
const answerById = finder(answers, 'channel', 'messageId');

export const savePost = (store: Store, post: Post): void => void upsertPost(store, post).run(post);

/** Records which run wrote a sent message. Call it inside a transaction. */
export const recordAnswer = (store: Store, channel: Address, messageId: string, run: string): void =>
  upsertAnswer(store, { channel, messageId, run });

export const runOfMessage = (store: Store, channel: Address, messageId: string): string | undefined =>
  answerById(store, { channel, messageId })?.run;

const latestAnswers = prepared((db) =>
  db
    .select({ id: history.id, text: history.text, audience: history.audience })
    .from(history)
    .where(
      and(
        eq(history.channel, given('channel')),
        eq(history.thread, given('thread')),
        sql`+${history.kind} = 'answer'`,
        sql`+${history.at} >= ${given('since')}`,
        eq(history.text, given('text')),
      ),
    )
    .orderBy(desc(history.id))
    .limit(1),
);

/** The history row that was written together with an outgoing message of this text. */
export const findAnswer = (store: Store, where: { channel: Address; thread: string; text: string; since: number }) =>
  latestAnswers(store).get(where);

/** Undefined if this client did not send it to one of these audiences, or no longer keeps it. */
export function findPost(
  store: Store,
  channel: Address,
  messageId: string,
  audiences: Audience[],
): (StoredMessage & { id?: number }) | undefined {
  const post = postById(store, { channel, messageId });
  if (post?.text && audiences.includes(post.audience)) {
    // A card or a notice may quote a page, a file or an error, and nothing records whether it does.
    const content = { speaker: 'Steward', text: post.text, untrusted: true, at: post.at };
    return { ...content, kind: 'answer', messageId, person: null, files: null, link: null };
  }
  // Without a record, the run that wrote it may still be known.
  const run = post ? undefined : runOfMessage(store, channel, messageId);
  const which = run
    ? and(eq(history.run, run), eq(history.channel, channel), eq(history.kind, 'answer'))
    : eq(history.id, post?.history ?? 0);
  const row = store.db.select().from(history).where(which).orderBy(desc(history.id)).get();
  return row && audiences.includes(row.audience) ? row : undefined;
}

export function deletePost({ db }: Store, { channel, messageId }: Post): void {
  db.delete(posts)
    .where(and(eq(posts.channel, channel), eq(posts.messageId, messageId)))
    .run();
}
