import { isDm } from './lookup.ts';
import { type SlackMessage, timeOf } from './payloads.ts';

/** Matches the outbox key of an agent's reply, but not that of a card, a notice or a schedule's result. */
const REPLY_KEY = /^[0-9a-f]{20}-\d+-\d+$/;

/** A reply that is still streaming has a Stop button. */
export const isFinishedReply = ({ metadata, blocks }: SlackMessage): boolean =>
  REPLY_KEY.test(metadata?.event_payload.key ?? '') && !blocks?.some((block) => block.type === 'actions');

/** The time of the first reply after `post`, in its thread or at the top level of its DM. */
export function repliedAt(channel: string, post: SlackMessage, replies: SlackMessage[]): number | undefined {
  const threadOf = ({ ts, thread_ts }: SlackMessage) => (thread_ts === ts ? undefined : thread_ts);
  const follows = (reply: SlackMessage) =>
    threadOf(reply) === (threadOf(post) ?? post.ts) || (isDm(channel) && !threadOf(post) && !threadOf(reply));
  const first = replies.find((reply) => Number(reply.ts) > Number(post.ts) && follows(reply));
  return first && timeOf(first.ts);
}
