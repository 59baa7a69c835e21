import { isDm } from './lookup.ts';
import { type SlackMessage, timeOf } from './payloads.ts';

/** The key of a part of a run's reply. Cards, notices and schedules' results have others. */
const REPLY_KEY = /^[0-9a-f]{20}-\d+-\d+$/;

/** A draft still has its Stop button. */
export const isFinishedReply = ({ metadata, blocks }: SlackMessage): boolean =>
  REPLY_KEY.test(metadata?.event_payload.key ?? '') && !blocks?.some((block) => block.type === 'actions');

/** When the first of these replies followed the post, in its thread or at the top level of its DM. */
export function repliedAt(channel: string, post: SlackMessage, replies: SlackMessage[]): number | undefined {
  const threadOf = ({ ts, thread_ts }: SlackMessage) => (thread_ts === ts ? undefined : thread_ts);
  const follows = (reply: SlackMessage) =>
    threadOf(reply) === (threadOf(post) ?? post.ts) || (isDm(channel) && !threadOf(post) && !threadOf(reply));
  const first = replies.find((reply) => Number(reply.ts) > Number(post.ts) && follows(reply));
  return first && timeOf(first.ts);
}
