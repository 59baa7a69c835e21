import { lastErasureAt } from '../agent/erasures.ts';
import type { Audience } from '../chat/audience.ts';
import type { Client } from '../clients/client.ts';
import { roleIn } from '../clients/roles.ts';
import type { Store } from '../store/database.ts';
import type { OutboxRow } from '../store/outbox.ts';
import { findAnswer, savePost } from '../store/posts.ts';
import { runOfKey } from '../store/runs.ts';
import { MINUTE } from '../util/clock.ts';
import { type Address, TERMINAL } from '../util/ids.ts';
import { redact } from '../util/secrets.ts';

const isClient = (store: Store): store is Client => 'settings' in store;

function audienceOf(client: Client, channel: Address): Audience {
  if (roleIn(client, channel)) return `private:${channel}`;
  return client.settings.shared_channels.includes(channel) ? 'shared' : 'team';
}

/** Records a delivered message under each part's id, so that a reply to any part can quote the whole. */
export function recordPost(store: Store, { key, open, channel, thread, post, sent, changedAt }: OutboxRow): void {
  const stillStreaming = open && runOfKey(key) !== undefined;
  if (!isClient(store) || !post || post.onlyFor || stillStreaming || channel === TERMINAL) return;
  const text = post.file ? `[${post.file.name}] ${post.text}`.trim() : post.text;
  const answer = findAnswer(store, { channel, thread: thread ?? '', text, since: changedAt - MINUTE });
  // A notice written before an erasure may hold the erased words.
  if (!answer && changedAt <= lastErasureAt(store)) return;
  const content = answer
    ? { history: answer.id, text: null, audience: answer.audience }
    : { history: null, text: redact(text), audience: audienceOf(store, channel) };
  for (const { id } of sent) savePost(store, { channel, messageId: id, ...content, at: changedAt });
}
