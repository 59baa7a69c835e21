// Recovers missed messages. Slack stops retrying an event after five minutes, so history is read from a checkpoint.
// The checkpoint advances only after a pass with no temporary failure. The host ignores duplicates.

import type { PlatformHost } from '../../core/chat/platform.ts';
import { backoffDelay } from '../../core/util/backoff.ts';
import { DAY, HOUR, MINUTE, SECOND, sleep, timeLeft } from '../../core/util/clock.ts';
import { type Address, localId, platformOf } from '../../core/util/ids.ts';
import type { SlackApi } from './api.ts';
import { toSlackFailure } from './failure.ts';
import { type Call, CLOCK_SKEW, readPosts } from './history.ts';
import type { Inbound } from './inbound.ts';
import { addressOf, isDm, isPerson, type SlackLookup } from './lookup.ts';
import { oldestFirst, type SlackMessage, timeOf } from './payloads.ts';
import { isOurs } from './reader.ts';

const FIRST_START = 'first-start';
const READ_UNTIL = 'read-until';
const MAX_GAP = 7 * DAY;
/** Periodic passes find messages that were lost with no error, such as while a proxy was down. */
const PASS_INTERVAL = 30 * MINUTE;
const BACKOFF = { first: 2 * SECOND, max: 5 * MINUTE };
/** History allows about 50 calls a minute, and replies need some of them. */
const BURST = 25;
const CALL_INTERVAL = 1500;
const MAX_UNLISTED_DMS = 100;
const MAX_QUIET_THREADS = 50;

/** The time range that one pass reads. */
interface Window {
  since: number;
  /** What `since` would be from the stored checkpoints alone. */
  storedSince: number;
  /** A message is dated in our future, so our clock is behind and must not advance the checkpoints. */
  clockBehind: boolean;
}

/** Matches the outbox key of an agent's reply, but not that of a card, a notice or a schedule's result. */
const REPLY_KEY = /^[0-9a-f]{20}-\d+-\d+$/;

/** A reply that is still streaming has a Stop button. */
const isFinishedReply = ({ metadata, blocks }: SlackMessage): boolean =>
  REPLY_KEY.test(metadata?.event_payload.key ?? '') && !blocks?.some((block) => block.type === 'actions');

/** The time of the first reply after `post`, in its thread or at the top level of its DM. */
function repliedAt(channel: string, post: SlackMessage, replies: SlackMessage[]): number | undefined {
  const threadOf = ({ ts, thread_ts }: SlackMessage) => (thread_ts === ts ? undefined : thread_ts);
  const follows = (reply: SlackMessage) =>
    threadOf(reply) === (threadOf(post) ?? post.ts) || (isDm(channel) && !threadOf(post) && !threadOf(reply));
  const first = replies.find((reply) => Number(reply.ts) > Number(post.ts) && follows(reply));
  return first && timeOf(first.ts);
}

export class Backfill {
  private wake = new AbortController();
  private nextCallAt = 0;

  constructor(
    private readonly api: SlackApi,
    private readonly lookup: SlackLookup,
    private readonly inbound: Inbound,
    private readonly host: PlatformHost,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.request());
  }

  recordFirstStart(): void {
    if (!this.host.state.get(FIRST_START)) this.host.state.set(FIRST_START, String(this.host.clock.now()));
  }

  /** Asks for a pass now, or straight after the one in progress. */
  request(): void {
    this.wake.abort();
  }

  async run(): Promise<void> {
    await sleep(this.host.clock, PASS_INTERVAL, this.wake.signal);
    for (let failures = 0; !this.signal.aborted; ) {
      this.wake = new AbortController();
      const complete = await this.attempt(() => this.pass());
      await sleep(this.host.clock, complete ? PASS_INTERVAL : backoffDelay(BACKOFF, failures), this.wake.signal);
      failures = complete ? 0 : failures + 1;
    }
  }

  private async attempt(work: () => Promise<boolean>, id?: string): Promise<boolean> {
    try {
      return await work();
    } catch (err) {
      if (!this.signal.aborted) this.host.log.warn({ err, id }, 'Could not check Slack for missed messages');
      return toSlackFailure(err).isPermanent;
    }
  }

  private async pass(): Promise<boolean> {
    const { state, clock } = this.host;
    const began = clock.now();
    const firstStart = Number(state.get(FIRST_START) ?? began);
    const readUntil = Number(state.get(READ_UNTIL) ?? 0) - CLOCK_SKEW;
    // A checkpoint in the future was written by a clock that was ahead, and cannot be trusted.
    const since = Math.max(Math.min(firstStart, began), readUntil > began ? 0 : readUntil, began - MAX_GAP);
    const window = { since, storedSince: Math.max(firstStart, readUntil), clockBehind: false };
    await this.api.identity();
    const known = this.host.known();
    const onSlack = (addresses: Address[]) => addresses.filter((address) => platformOf(address) === 'slack');
    let complete = true;
    const readAll = async (addresses: Address[]) => {
      for (const address of new Set(addresses)) {
        if (this.signal.aborted || !(await this.attempt(() => this.catchUp(address, window), address)))
          complete = false;
      }
    };
    await readAll(onSlack(known.channels));
    await readAll(await this.peopleWithDms(onSlack(known.people)));
    if (complete && !this.signal.aborted && !window.clockBehind) {
      state.set(READ_UNTIL, String(began));
      if (firstStart > began) state.set(FIRST_START, String(began));
    }
    return complete;
  }

  /** Configured people come first. If Slack's list of DMs is incomplete, all of them are included. */
  private async peopleWithDms(listed: Address[]): Promise<Address[]> {
    const answer = await this.rateLimitedCall((client) => client.conversations.list({ types: 'im', limit: 999 })).catch(
      (error) => {
        if (!toSlackFailure(error).isPermanent) throw error;
      },
    );
    const found = new Set<Address>();
    for (const { id, user } of answer?.channels ?? []) {
      if (!id || !user || user === 'USLACKBOT') continue;
      this.lookup.rememberDm(user, id);
      found.add(addressOf(user));
    }
    const isComplete = answer?.channels && !answer.response_metadata?.next_cursor;
    const others = [...found].filter((person) => !listed.includes(person)).slice(0, MAX_UNLISTED_DMS);
    return [...listed.filter((person) => (isComplete ? found.has(person) : isPerson(localId(person)))), ...others];
  }

  private async catchUp(address: Address, window: Window): Promise<boolean> {
    const channel = await this.lookup.conversation(address);
    const missed = (post: SlackMessage) => timeOf(post.ts) >= window.since;
    const reachesBack = (page: SlackMessage[]) => {
      if (page.some((post) => timeOf(post.ts) > this.host.clock.now() + HOUR))
        Object.assign(window, { since: Math.max(window.since, window.storedSince), clockBehind: true });
      return !page.every(missed);
    };
    // The last page reaches back past `since`, which shows older threads that have new replies.
    const { posts, complete: isComplete } = await readPosts(this.rateLimitedCall, { channel }, reachesBack);
    const { since } = window;
    if (!isComplete) this.host.log.warn({ id: address }, 'Too many missed Slack messages; reading only the newest');
    const lastReply = new Map(posts.flatMap((post) => (post.latest_reply ? [[post.ts, post.latest_reply]] : [])));
    const withNewReplies = [...lastReply].filter(([, ts]) => timeOf(ts) >= since).map(([root]) => root);
    const unseen = this.host.activeThreads(address, since - MAX_GAP).filter((root) => !lastReply.has(root));
    let complete = true;
    for (const thread of [...withNewReplies, ...unseen.sort().slice(-MAX_QUIET_THREADS)]) {
      const read = async () => {
        posts.push(...(await readPosts(this.rateLimitedCall, { channel, thread, since })).posts);
        return true;
      };
      if (!(await this.attempt(read, address))) complete = false;
    }
    const distinct = new Map(posts.filter(missed).map((post) => [post.ts, post]));
    // A restored backup does not know which messages were answered since, but the bot's replies in Slack do.
    const self = await this.api.identity();
    const replies = posts.filter((post) => isOurs(post, self) && isFinishedReply(post)).sort(oldestFirst);
    for (const post of [...distinct.values()].sort(oldestFirst))
      await this.inbound.message(channel, post, { repliedAt: repliedAt(channel, post, replies) });
    return complete;
  }

  private readonly rateLimitedCall: Call = async (request) => {
    const { clock } = this.host;
    for (let tries = 1; ; tries++) {
      this.nextCallAt = Math.max(this.nextCallAt, clock.now() - BURST * CALL_INTERVAL) + CALL_INTERVAL;
      const wait = timeLeft(clock, this.nextCallAt, HOUR);
      if (wait) await sleep(clock, wait, this.signal);
      else this.nextCallAt = Math.min(this.nextCallAt, clock.now());
      try {
        return await this.api.call(request);
      } catch (error) {
        const { code, retryAfterMs = MINUTE } = toSlackFailure(error);
        if (code !== 'ratelimited' || tries === 3) throw error;
        this.nextCallAt = clock.now() + retryAfterMs;
      }
    }
  };
}
