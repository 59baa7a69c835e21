// The bot's own messages, by the platform's id. A reply to one is given this client's record of it and never the
// platform's copy, which in a DM may be about another client, and may hold words that were erased.
import { and, desc, eq, sql } from 'drizzle-orm';
import type { Audience } from '../chat/audience.ts';
import type { Address } from '../util/ids.ts';
import type { StoredMessage } from './chat-messages.ts';
import { answers, history, posts } from './client-schema.ts';
import type { Store } from './database.ts';
import { given, prepared } from './prepared.ts';

const upsert = prepared((db) =>
  db
    .insert(posts)
    .values({
      channel: given('channel'),
      messageId: given('messageId'),
      history: given('history'),
      text: given('text'),
      audience: given('audience'),
      at: given('at'),
    })
    .onConflictDoUpdate({
      target: [posts.channel, posts.messageId],
      set: { history: sql`excluded.history`, text: sql`excluded.text`, audience: sql`excluded.audience` },
    }),
);

export const savePost = (store: Store, post: typeof posts.$inferSelect): void => void upsert(store).run(post);

const putAnswer = prepared((db) =>
  db
    .insert(answers)
    .values({ channel: given('channel'), messageId: given('messageId'), run: given('run') })
    .onConflictDoUpdate({ target: [answers.channel, answers.messageId], set: { run: sql`excluded.run` } }),
);

/** Records which run wrote a sent message. Call it inside a transaction. */
export function noteAnswer(store: Store, channel: Address, messageId: string, run: string): void {
  putAnswer(store).run({ channel, messageId, run });
}

export const runThatSaid = ({ db }: Store, channel: Address, messageId: string): string | undefined =>
  db
    .select()
    .from(answers)
    .where(and(eq(answers.channel, channel), eq(answers.messageId, messageId)))
    .get()?.run;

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
  const { db } = store;
  const post = db
    .select()
    .from(posts)
    .where(and(eq(posts.channel, channel), eq(posts.messageId, messageId)))
    .get();
  if (post?.text && audiences.includes(post.audience)) {
    // A card or a notice may quote a page, a file or an error, and nothing records whether it does.
    const words = { speaker: 'Steward', text: post.text, untrusted: true, at: post.at };
    return { ...words, kind: 'answer', messageId, person: null, files: null, link: null };
  }
  // Without a record, the run that wrote it may still be known.
  const run = post ? undefined : runThatSaid(store, channel, messageId);
  const which = run
    ? and(eq(history.run, run), eq(history.channel, channel), eq(history.kind, 'answer'))
    : eq(history.id, post?.history ?? 0);
  const row = db.select().from(history).where(which).orderBy(desc(history.id)).get();
  return row && audiences.includes(row.audience) ? row : undefined;
}

export function deletePost({ db }: Store, { channel, messageId }: typeof posts.$inferSelect): void {
  db.delete(posts)
    .where(and(eq(posts.channel, channel), eq(posts.messageId, messageId)))
    .run();
}
