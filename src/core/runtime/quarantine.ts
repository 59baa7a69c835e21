// What happens to each kind of work once it has crashed or hung the bot twice.

import type { ConversationContext } from '../agent/context.ts';
import { ensureRun, failRun, stopWork } from '../agent/runs.ts';
import type { CommandItem } from '../chat/inbox.ts';
import type { Client } from '../clients/client.ts';
import { sendReply } from '../commands/command.ts';
import { deliveryMessages } from '../messages/delivery.ts';
import type { Language } from '../messages/language.ts';
import { limitMessages } from '../messages/limits.ts';
import { addTurnItem, type InboxRow, removeFromInbox, removeQueuedCommand, turnItems } from '../store/conversations.ts';
import type { Store } from '../store/database.ts';
import type { OutboxRow } from '../store/outbox.ts';
import { openRun } from '../store/runs.ts';
import { finishTimer, parseTimerKey, type Timer } from '../store/timers.ts';
import { DAY } from '../util/clock.ts';
import { escapeMarkdown } from '../util/text.ts';
import type { Job } from './job.ts';
import { notifyOperators } from './notify-operators.ts';
import type { Services } from './services.ts';
import { changeRow } from './transmit.ts';

type Messages = (typeof limitMessages)['en']['setAside'];

const messagesOf = (client: Client): Messages => limitMessages[client.settings.language].setAside;

/** Tells the operators where the work was, without any of its text. */
function report(
  { registry, log }: Services,
  store: Store,
  describe: (messages: Messages, lang: Language) => string,
): void {
  const { language } = registry.settings.install;
  log.error({ client: store.id, work: describe(limitMessages.en.setAside, 'en') }, 'work was set aside');
  const messages = limitMessages[language].setAside;
  notifyOperators(registry, messages.notice(escapeMarkdown(store.id || 'Steward'), describe(messages, language)));
}

export function quarantineCommand(services: Services, client: Client, { id, item }: InboxRow<CommandItem>): void {
  const { sender, place } = item.event;
  client.commit(() => {
    sendReply(client, item.event, messagesOf(client).toSender, item.kind === 'press' || item.scope.clientFacing);
    removeQueuedCommand(client, id);
  });
  report(services, client, (messages) =>
    item.kind === 'press'
      ? messages.press(sender.id, place.channel)
      : messages.command(escapeMarkdown(item.event.name), sender.id, place.channel),
  );
}

export function quarantineStep(services: Services, context: ConversationContext): void {
  const { client, conversation } = context;
  client.commit(() => {
    const unread = turnItems(client, conversation.id);
    const senders = unread.flatMap(({ item }) =>
      item.kind === 'message' ? [item.event.sender] : item.kind === 'event' ? item.requesters : [],
    );
    const run = senders.length ? ensureRun(context, senders, 'message') : openRun(client, conversation.id);
    const messages = messagesOf(client);
    if (run) failRun(context, run, conversation.brief ? messages.why : `${messages.toSender} ${messages.afresh}`);
    else stopWork(context);
    for (const { id } of unread) removeFromInbox(client, id);
    // The cause may be in the transcript, and would then crash the next step too.
    if (!conversation.brief) addTurnItem(client, conversation.id, { kind: 'reset' });
  });
  report(services, client, (messages) => messages.step(conversation.channel));
}

/** Most timers do upkeep that is still needed, so they are tried again tomorrow. */
export function quarantineTimer(services: Services, store: Store, timer: Timer, job: Job | undefined): void {
  const [{ kind, subject }, quarantine] = [parseTimerKey(timer), job?.quarantine];
  const client = quarantine && services.registry.client(store.id);
  store.commit(() => {
    finishTimer(store, timer, client ? undefined : store.clock.now() + DAY);
    if (client) quarantine.giveUp(client, subject);
  });
  report(services, store, (messages, language) => (client ? quarantine.what(language) : messages.timer(kind)));
}

/** A short notice takes the message's place. */
export function quarantineMessage(services: Services, store: Store, row: OutboxRow): void {
  const { language } = services.registry.client(store.id)?.settings ?? services.registry.settings.install;
  const post = row.post && { text: deliveryMessages[language].messageNotSent, onlyFor: row.post.onlyFor };
  changeRow(store, row.id, { post });
  report(services, store, (messages) => messages.message(row.channel));
}
