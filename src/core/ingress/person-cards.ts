// Cards that ask who someone is: an outsider in a team channel, or a stranger who speaks to the bot. A press adds them
// to client.yaml. The cards are stored in steward.db, because only the gateway edits configuration.

import { action, ownerToken } from '../chat/button-action.ts';
import type { Button, PersonEvent, Sender } from '../chat/events.ts';
import { isPersonAddress } from '../chat/platforms.ts';
import type { Client } from '../clients/client.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { isOperator, mayDecide, operatorPlaces, teamPlaces } from '../clients/roles.ts';
import { addToList, clientFile, removeFromList } from '../config/edit.ts';
import { formatPerson as named } from '../decisions/approval-card.ts';
import { postedCards } from '../decisions/cards.ts';
import type { InstallDecisionKind } from '../decisions/kind.ts';
import { approvalMessages } from '../messages/approvals.ts';
import { audienceMessages } from '../messages/audience.ts';
import type { Language } from '../messages/language.ts';
import { addAudit } from '../store/audit.ts';
import { enqueueMessage, postCard, reviseCard } from '../store/outbox.ts';
import { firstTimeIn, getState, setState } from '../store/state.ts';
import { DAY, HOUR } from '../util/clock.ts';
import type { Address } from '../util/ids.ts';
import { escapeMarkdown } from '../util/text.ts';

/** For each client, so that a crowd in a public group does not flood the team. */
const MAX_STRANGER_CARDS_A_DAY = 10;

const LISTS = { m: 'members', g: 'guests' } as const;

/** The topic is also a state key, which holds the person's name while the card is open. */
const topicOf = (client: Client, person: string): string => `person:${client.id}:${person}`;
const vouchTopic = (channel: Address): string => `vouch:${channel}`;

export function postPersonCard({ install }: ClientRegistry, client: Client, sender: Sender, text: string): void {
  const messages = audienceMessages[client.settings.language];
  const on = (choice: string) => action('person', install, `${ownerToken(client.stableId)}:${choice}:${sender.id}`);
  const buttons: Button[] = [
    { label: messages.ours, action: on('m') },
    { label: messages.theirs, action: on('g') },
    { label: messages.ignore, action: on('x') },
  ];
  setState(install, topicOf(client, sender.id), named(sender));
  postCard(install, topicOf(client, sender.id), teamPlaces(client), { text, buttons });
}

/** Asks whether a channel's unnamed members are all staff. A review channel has no `client`. */
export function postVouchCard(registry: ClientRegistry, channel: Address, text: string, client?: Client): void {
  const { install, settings, readers } = registry;
  const label = audienceMessages[(client?.settings ?? settings.install).language].allOurs;
  const buttons = [{ label, action: action('vouch', install, `${readers.of(channel).unnamed}:${channel}`) }];
  const places = client ? teamPlaces(client) : operatorPlaces(settings.install);
  setState(install, vouchTopic(channel), 'open');
  postCard(install, vouchTopic(channel), places, { text, buttons });
}

/** Answers someone with no role who addressed the bot, and asks the team about them. The card omits what they wrote. */
export function answerUnlistedSender(registry: ClientRegistry, client: Client, event: PersonEvent): void {
  const { install } = registry;
  const { sender, place } = event;
  const { language, name } = client.settings;
  const messages = audienceMessages[language];
  if (sender.bot) return;
  install.commit(() => {
    if (!firstTimeIn(install, `newcomer:${place.channel}:${sender.id}`, HOUR)) return;
    const hasRoom = () =>
      Array.from({ length: MAX_STRANGER_CARDS_A_DAY }).some((_, n) =>
        firstTimeIn(install, `newcomers:${client.id}:${n}`, DAY),
      );
    const [topic, isPerson] = [topicOf(client, sender.id), isPersonAddress(registry, sender.id)];
    const isOpen = () => getState(install, topic) !== undefined;
    if (isPerson && !isOpen() && firstTimeIn(install, topic, DAY) && hasRoom())
      postPersonCard(
        registry,
        client,
        sender,
        messages.strangerCard(named(sender), place.channel, escapeMarkdown(name)),
      );
    // A slash command is refused privately, by `admit`.
    if (event.kind !== 'message' && event.replyHandle) return;
    const reply = isOpen() ? messages.askedTheTeam : isPerson ? messages.notListed : messages.anonymous;
    enqueueMessage(install, { ...place, clientFacing: true }, reply);
  });
}

/** A button's subject is `client:choice:person`. */
export const personDecision: InstallDecisionKind<{ client: Client; choice?: string; person: Address }> = {
  verbs: ['person'],
  cards: postedCards((topic) => topic.startsWith('person:')),
  load({ app, subject }) {
    const [token = '', choice, ...address] = subject.split(':');
    const client = app.clientOfToken(token);
    if (!client) return approvalMessages[app.settings.install.language].alreadySettled;
    return { client, choice, person: address.join(':') as Address };
  },
  mayDecide: ({ by }, { client }) => mayDecide(client, by.id) || approvalMessages[client.settings.language].notYours,
  resolve({ app, by }, { client, choice, person }) {
    const { install } = app;
    const { language, name } = client.settings;
    const topic = topicOf(client, person);
    const who = getState(install, topic);
    if (!who) return approvalMessages[language].alreadySettled;
    const list = choice === 'm' || choice === 'g' ? LISTS[choice] : undefined;
    if (list) {
      addToList(clientFile(client, client.id), list, person);
      if (list === 'members') removeFromList(clientFile(client, client.id), 'guests', person);
      app.reload();
    }
    const text = audienceMessages[language].listed[list ?? 'nowhere'](who, escapeMarkdown(name), named(by));
    setState(install, topic, undefined);
    addAudit(install, { action: `person.${list ? 'listed' : 'ignored'}`, actor: by.id, subject: client.id });
    reviseCard(install, topic, { text }, 'final');
    return undefined;
  },
};

/** A button's subject is `count:channel`. The press vouches for no more members than its card counted. */
export const vouchDecision: InstallDecisionKind<{
  channel: Address;
  count: number;
  client?: Client;
  language: Language;
}> = {
  verbs: ['vouch'],
  cards: postedCards((topic) => topic.startsWith('vouch:')),
  load({ app, subject }) {
    const [count, ...address] = subject.split(':');
    const channel = address.join(':') as Address;
    const client = app.clientOfChannel(channel);
    return { channel, count: Number(count), client, language: (client?.settings ?? app.settings.install).language };
  },
  mayDecide: ({ app, by }, { client, language }) =>
    (client ? mayDecide(client, by.id) : isOperator(app.settings.install, by.id)) ||
    approvalMessages[language].notYours,
  resolve({ app: { install, readers }, by }, { channel, count, client, language }) {
    const topic = vouchTopic(channel);
    if (!getState(install, topic)) return approvalMessages[language].alreadySettled;
    setState(install, topic, undefined);
    addAudit(install, { action: 'readers.vouched', actor: by.id, subject: client?.id ?? '' });
    reviseCard(install, topic, { text: audienceMessages[language].vouched(channel, named(by)) }, 'final');
    readers.apply({ channel, vouched: count });
    return undefined;
  },
};
