// What becomes of each kind of work once it has crashed or hung the bot twice.

import type { ConversationContext } from '../agent/context.ts';
import { failRun, runFor, stopWork } from '../agent/runs.ts';
import type { OrderItem } from '../chat/inbox.ts';
import type { Client } from '../clients/client.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { operatorPlaces } from '../clients/roles.ts';
import { answer } from '../commands/command.ts';
import { deliveryMessages } from '../messages/delivery.ts';
import type { Language } from '../messages/language.ts';
import { limitMessages } from '../messages/limits.ts';
import { addTurnItem, type InboxRow, removeFromInbox, removeOrder, turnItems } from '../store/conversations.ts';
import type { Store } from '../store/database.ts';
import { enqueueMessage, type OutboxRow } from '../store/outbox.ts';
import { openRun } from '../store/runs.ts';
import { finishTimer, partsOf, type Timer } from '../store/timers.ts';
import { DAY } from '../util/clock.ts';
import type { Log } from '../util/log.ts';
import { escapeMarkdown } from '../util/text.ts';
import type { Job } from './job.ts';
import { changeRow } from './transmit.ts';

interface Context {
  registry: ClientRegistry;
  log: Log;
}

type Words = (typeof limitMessages)['en']['setAside'];

const messagesOf = (client: Client): Words => limitMessages[client.settings.language].setAside;

/** The notice says where the work was, and holds none of its text. */
function tellOperators(
  { registry, log }: Context,
  store: Store,
  describe: (words: Words, language: Language) => string,
): void {
  const { install, settings } = registry;
  log.error({ client: store.id, work: describe(limitMessages.en.setAside, 'en') }, 'work was set aside');
  const words = limitMessages[settings.install.language].setAside;
  const notice = words.notice(escapeMarkdown(store.id || 'Steward'), describe(words, settings.install.language));
  install.commit(() => {
    for (const place of operatorPlaces(settings.install)) enqueueMessage(install, place, notice);
  });
}

export function setOrderAside(context: Context, client: Client, { id, item }: InboxRow<OrderItem>): void {
  const { sender, place } = item.event;
  client.commit(() => {
    answer(client, item.event, messagesOf(client).toSender, item.kind === 'press' || item.scope.clientFacing);
    removeOrder(client, id);
  });
  tellOperators(context, client, (words) =>
    item.kind === 'press'
      ? words.press(sender.id, place.channel)
      : words.command(escapeMarkdown(item.event.name), sender.id, place.channel),
  );
}

export function setStepAside(context: Context, talk: ConversationContext): void {
  const { client, conversation } = talk;
  client.commit(() => {
    const unread = turnItems(client, conversation.id);
    const senders = unread.flatMap(({ item }) =>
      item.kind === 'message' ? [item.event.sender] : item.kind === 'event' ? item.requesters : [],
    );
    const run = senders.length ? runFor(talk, senders, 'message') : openRun(client, conversation.id);
    const words = messagesOf(client);
    if (run) failRun(talk, run, conversation.brief ? words.why : `${words.toSender} ${words.afresh}`);
    else stopWork(talk);
    for (const { id } of unread) removeFromInbox(client, id);
    // The cause may be in the transcript, and would then bring down the next message too.
    if (!conversation.brief) addTurnItem(client, conversation.id, { kind: 'reset' });
  });
  tellOperators(context, client, (words) => words.step(conversation.channel));
}

/** Most timers do upkeep that is still needed, so they are tried again tomorrow. */
export function setTimerAside(context: Context, store: Store, timer: Timer, { quarantine }: Partial<Job> = {}): void {
  const { kind, subject } = partsOf(timer);
  const client = quarantine && context.registry.client(store.id);
  store.commit(() => {
    finishTimer(store, timer, client ? undefined : store.clock.now() + DAY);
    if (client) quarantine.giveUp(client, subject);
  });
  tellOperators(context, store, (words, language) => (client ? quarantine.what(language) : words.timer(kind)));
}

/** A short notice takes the message's place. */
export function setMessageAside(context: Context, store: Store, row: OutboxRow): void {
  const { language } = context.registry.client(store.id)?.settings ?? context.registry.settings.install;
  const post = row.post && { text: deliveryMessages[language].messageNotSent, onlyFor: row.post.onlyFor };
  changeRow(store, row.id, { post });
  tellOperators(context, store, (words) => words.message(row.channel));
}
