// What becomes of each kind of work once it has crashed or hung the bot twice.

import { openFirings } from '../../features/schedules/firings.ts';
import { endFiring } from '../../features/schedules/results.ts';
import type { Talk } from '../agent/context.ts';
import { failRun, runFor, stopWork } from '../agent/runs.ts';
import type { OrderItem } from '../chat/inbox.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/registry.ts';
import { operatorPlaces } from '../clients/roles.ts';
import { answer } from '../commands/command.ts';
import { deliveryWording } from '../messages/delivery.ts';
import { limitWording } from '../messages/limits.ts';
import { addTurnItem, type InboxRow, removeFromInbox, removeOrder, turnItems } from '../store/conversations.ts';
import type { Store } from '../store/database.ts';
import { type OutboxRow, say } from '../store/outbox.ts';
import { openRun } from '../store/runs.ts';
import { finishTimer, partsOf, type Timer } from '../store/timers.ts';
import { DAY } from '../util/clock.ts';
import type { Log } from '../util/log.ts';
import { literal } from '../util/text.ts';
import { changeRow } from './transmit.ts';

interface Context {
  directory: Directory;
  log: Log;
}

type Words = (typeof limitWording)['en']['setAside'];

const wordsOf = (client: Client): Words => limitWording[client.settings.language].setAside;

/** The notice says where the work was, and holds none of its text. */
function tellOperators({ directory, log }: Context, store: Store, describe: (words: Words) => string): void {
  const { install, settings } = directory;
  log.error({ client: store.id, work: describe(limitWording.en.setAside) }, 'work was set aside');
  const words = limitWording[settings.install.language].setAside;
  const notice = words.notice(literal(store.id || 'Steward'), describe(words));
  install.commit(() => {
    for (const place of operatorPlaces(settings.install)) say(install, place, notice);
  });
}

export function setOrderAside(context: Context, client: Client, { id, item }: InboxRow<OrderItem>): void {
  const { sender, place } = item.event;
  client.commit(() => {
    answer(client, item.event, wordsOf(client).toSender, item.kind === 'press' || item.scope.clientFacing);
    removeOrder(client, id);
  });
  tellOperators(context, client, (words) =>
    item.kind === 'press'
      ? words.press(sender.id, place.channel)
      : words.command(literal(item.event.name), sender.id, place.channel),
  );
}

export function setStepAside(context: Context, talk: Talk): void {
  const { client, conversation } = talk;
  client.commit(() => {
    const unread = turnItems(client, conversation.id);
    const senders = unread.flatMap(({ item }) =>
      item.kind === 'message' ? [item.event.sender] : item.kind === 'event' ? item.requesters : [],
    );
    const run = senders.length ? runFor(talk, senders, 'message') : openRun(client, conversation.id);
    const words = wordsOf(client);
    if (run) failRun(talk, run, conversation.brief ? words.why : `${words.toSender} ${words.afresh}`);
    else stopWork(talk);
    for (const { id } of unread) removeFromInbox(client, id);
    // The cause may be in the transcript, and would then bring down the next message too.
    if (!conversation.brief) addTurnItem(client, conversation.id, { kind: 'reset' });
  });
  tellOperators(context, client, (words) => words.step(conversation.channel));
}

/** A firing fails like any other. Other timers do upkeep that is still needed, and are tried again tomorrow. */
export function setTimerAside(context: Context, store: Store, timer: Timer): void {
  const { kind, subject } = partsOf(timer);
  const client = kind === 'firing' ? context.directory.client(store.id) : undefined;
  store.commit(() => {
    finishTimer(store, timer, client ? undefined : store.clock.now() + DAY);
    const [firing] = client ? openFirings(client, subject.split(':')[0] ?? '') : [];
    if (client && firing?.state === 'queued')
      endFiring(client, firing.id, { kind: 'failed', why: wordsOf(client).why });
  });
  tellOperators(context, store, (words) => (client ? words.firing : words.timer(kind)));
}

/** A short notice takes the message's place. */
export function setMessageAside(context: Context, store: Store, row: OutboxRow): void {
  const { language } = context.directory.client(store.id)?.settings ?? context.directory.settings.install;
  const post = row.post && { text: deliveryWording[language].messageNotSent, onlyFor: row.post.onlyFor };
  changeRow(store, row.id, { post });
  tellOperators(context, store, (words) => words.message(row.channel));
}
