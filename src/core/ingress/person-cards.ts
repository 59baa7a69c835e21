// Cards that ask who someone is: an outsider in a team channel, or a stranger who speaks to the bot. A press lists them.
// They are the gateway's, since the configuration is.

import { action, ownerToken } from '../chat/button-action.ts';
import type { Button, PersonEvent, PressEvent, Sender } from '../chat/events.ts';
import { isPersonAddress } from '../chat/platforms.ts';
import type { Client } from '../clients/client.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { isOperator, mayDecide, operatorPlaces, teamPlaces } from '../clients/roles.ts';
import { addToList, clientFile, removeFromList } from '../config/edit.ts';
import { person as named } from '../decisions/approval-card.ts';
import { approvalMessages } from '../messages/approvals.ts';
import { audienceMessages } from '../messages/audience.ts';
import { addAudit } from '../store/audit.ts';
import { enqueueMessage, postCard, reviseCard } from '../store/outbox.ts';
import { firstTimeIn, getState, setState } from '../store/state.ts';
import { DAY, HOUR } from '../util/clock.ts';
import type { Address } from '../util/ids.ts';
import { escapeMarkdown } from '../util/text.ts';

/** For each client, so that a crowd in a public group does not flood the team. */
const MAX_STRANGER_CARDS_A_DAY = 10;

const LISTS = { m: 'members', g: 'guests' } as const;

/** A card's topic is also the key of a state, which holds the person's name for as long as the card is open. */
const topicOf = (client: Client, person: string): string => `person:${client.id}:${person}`;
const vouchTopic = (channel: Address): string => `vouch:${channel}`;

export function postPersonCard({ install }: ClientRegistry, client: Client, sender: Sender, text: string): void {
  const words = audienceMessages[client.settings.language];
  const on = (choice: string) => action('person', install, `${ownerToken(client.stableId)}:${choice}:${sender.id}`);
  const buttons: Button[] = [
    { label: words.ours, action: on('m') },
    { label: words.theirs, action: on('g') },
    { label: words.ignore, action: on('x') },
  ];
  setState(install, topicOf(client, sender.id), named(sender));
  postCard(install, topicOf(client, sender.id), teamPlaces(client), { text, buttons });
}

/** `client` is undefined for a review channel. */
export function postVouchCard(
  registry: ClientRegistry,
  client: Client | undefined,
  channel: Address,
  text: string,
): void {
  const { install, settings, readers } = registry;
  const label = audienceMessages[(client?.settings ?? settings.install).language].allOurs;
  const buttons = [{ label, action: action('vouch', install, `${readers.of(channel).unnamed}:${channel}`) }];
  setState(install, vouchTopic(channel), 'open');
  postCard(install, vouchTopic(channel), client ? teamPlaces(client) : operatorPlaces(settings.install), {
    text,
    buttons,
  });
}

/** Someone with no role has spoken to the bot in one of the client's channels. Nothing that they wrote is shown. */
export function greetNewcomer(registry: ClientRegistry, client: Client, event: PersonEvent): void {
  const { install } = registry;
  const { sender, place } = event;
  const { language, name } = client.settings;
  const words = audienceMessages[language];
  if (sender.bot) return;
  install.commit(() => {
    if (!firstTimeIn(install, `newcomer:${place.channel}:${sender.id}`, HOUR)) return;
    const hasRoom = () =>
      Array.from({ length: MAX_STRANGER_CARDS_A_DAY }).some((_, n) =>
        firstTimeIn(install, `newcomers:${client.id}:${n}`, DAY),
      );
    const isOpen = () => getState(install, topicOf(client, sender.id)) !== undefined;
    if (
      isPersonAddress(registry, sender.id) &&
      !isOpen() &&
      firstTimeIn(install, topicOf(client, sender.id), DAY) &&
      hasRoom()
    )
      postPersonCard(registry, client, sender, words.strangerCard(named(sender), place.channel, escapeMarkdown(name)));
    // Slack's own commands are refused to their sender alone.
    if (event.kind !== 'message' && event.replyHandle) return;
    const reply = isOpen()
      ? words.askedTheTeam
      : isPersonAddress(registry, sender.id)
        ? words.notListed
        : words.anonymous;
    enqueueMessage(install, { ...place, clientFacing: true }, reply);
  });
}

/** `subject` is `client:choice:person`. */
export function pressPerson(registry: ClientRegistry, { sender }: PressEvent, subject: string): string | undefined {
  const { install, home } = registry;
  const [token = '', choice, ...address] = subject.split(':');
  const person = address.join(':') as Address;
  const client = registry.clientOfToken(token);
  const { language } = client?.settings ?? registry.settings.install;
  const who = client && getState(install, topicOf(client, person));
  if (client && !mayDecide(client, sender.id)) return approvalMessages[language].notYours;
  if (!client || !who) return approvalMessages[language].alreadySettled;
  const list = choice === 'm' || choice === 'g' ? LISTS[choice] : undefined;
  if (list) {
    addToList(clientFile(home, client.id), list, person);
    if (list === 'members') removeFromList(clientFile(home, client.id), 'guests', person);
    registry.reload();
  }
  const text = audienceMessages[language].listed[list ?? 'nowhere'](
    who,
    escapeMarkdown(client.settings.name),
    named(sender),
  );
  setState(install, topicOf(client, person), undefined);
  addAudit(install, { action: `person.${list ? 'listed' : 'ignored'}`, actor: sender.id, subject: client.id });
  reviseCard(install, topicOf(client, person), { text }, 'final');
  return undefined;
}

/** `subject` is `count:channel`. The press vouches for no more members than its card counted. */
export function pressVouch(registry: ClientRegistry, { sender }: PressEvent, subject: string): string | undefined {
  const { install, settings, readers } = registry;
  const [count, ...address] = subject.split(':');
  const channel = address.join(':') as Address;
  const client = registry.clientOfChannel(channel);
  const { language } = client?.settings ?? settings.install;
  if (!(client ? mayDecide(client, sender.id) : isOperator(settings.install, sender.id)))
    return approvalMessages[language].notYours;
  if (!getState(install, vouchTopic(channel))) return approvalMessages[language].alreadySettled;
  setState(install, vouchTopic(channel), undefined);
  addAudit(install, { action: 'readers.vouched', actor: sender.id, subject: client?.id ?? '' });
  reviseCard(
    install,
    vouchTopic(channel),
    { text: audienceMessages[language].vouched(channel, named(sender)) },
    'final',
  );
  readers.apply({ channel, vouched: Number(count) });
  return undefined;
}
