// A platform may deliver one thing as several messages, of which only one mentions the bot: a long text in parts,
// a comment and the forwards that it is about, or several files.

import type { MessageEvent } from '../chat/events.ts';
import type { Client } from '../clients/client.ts';
import type { Conversation } from '../store/conversations.ts';
import { latestAsked } from '../store/history.ts';
import { samePlace } from '../store/outbox.ts';
import { SECOND } from '../util/clock.ts';

const MAX_GAP = 3 * SECOND;
const MAX_HELD_PARTS = 100;

/** Chat apps cut a long text into messages of about 4,000 characters, at a line break in the second half of that. */
const mayBeSplit = (text: string): boolean => text.length >= 2000 && text.length <= 5000;

const hasNoOwnText = ({ forwarded, text }: MessageEvent): boolean => Boolean(forwarded) || !text;

/** Whether the message is a further part of what its sender has just asked here. */
export function continuesRequest(client: Client, event: MessageEvent, conversation: Conversation): boolean {
  const [last] = latestAsked(client, conversation, 1);
  if (last?.person !== event.sender.id || Math.abs(event.at - last.at) > MAX_GAP) return false;
  return hasNoOwnText(event) || mayBeSplit(last.text);
}

const follows = (event: MessageEvent, last: MessageEvent | undefined): boolean =>
  last?.sender.id === event.sender.id && samePlace(last.place, event.place) && event.at - last.at <= MAX_GAP;

const held = new WeakMap<Client, MessageEvent[]>();

/** With `keep_history` off, parts that come before the mention are not stored, so the latest are kept in memory. */
export function holdPart(client: Client, event: MessageEvent): void {
  if (!hasNoOwnText(event) && !mayBeSplit(event.text)) return;
  const parts = held.get(client) ?? [];
  held.set(client, follows(event, parts.at(-1)) ? [...parts, event].slice(-MAX_HELD_PARTS) : [event]);
}

export function takeHeldParts(client: Client, event: MessageEvent): MessageEvent[] {
  const parts = held.get(client) ?? [];
  if (!follows(event, parts.at(-1))) return [];
  held.delete(client);
  return parts;
}
