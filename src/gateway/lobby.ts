// Commands and presses that belong to no client. They are answered before the next event is routed,
// so a message that follows `/client` cannot reach the client chosen before it.

import { ownerToken, parseAction } from '../base/actions.ts';
import type { PersonEvent, PressEvent } from '../base/events.ts';
import { platformOf } from '../base/ids.ts';
import type { Invocation, Role } from '../base/inbox.ts';
import { firstWord, literal } from '../base/text.ts';
import { commandWording } from '../base/wording/commands.ts';
import { gatewayWording } from '../base/wording/gateway.ts';
import { raiseInstallCap } from '../budget/raise.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/directory.ts';
import { isOperator, roleIn } from '../clients/roles.ts';
import { commandMark, type Reply } from '../commands/command.ts';
import { commandMenu, commands } from '../commands/table.ts';
import { standing } from './admit.ts';
import { askToChoose, choose, findClient, listOf } from './choice.ts';
import { costCommands } from './costs.ts';
import { type Linker, sendDashboardLink } from './dashboard-link.ts';
import { newClient } from './onboarding.ts';
import { pressPairing } from './pairing.ts';

type LobbyCommand = (directory: Directory, event: Invocation, client: Client | undefined, link: Linker) => Reply;

export const languageFor = (directory: Directory, client?: Client) =>
  (client?.settings ?? directory.settings.install).language;

const help: LobbyCommand = (directory, event, client) => {
  const language = languageFor(directory, client);
  const words = commandWording[language];
  const onSlack = platformOf(event.place.channel) === 'slack';
  const guest = client && standing(client, event).role === 'guest';
  const lines = commandMenu(language)
    .filter(
      ({ name }) =>
        !guest || (commands.get(name) ?? { guests: !costCommands.has(name) && name !== 'dashboard' }).guests,
    )
    .map(({ name, description }) => `- \`${commandMark(event.place.channel)}${name}\` ${description}`);
  return [words.helpIntro, lines.join('\n'), ...(onSlack ? [words.helpSlack] : [])].join('\n\n');
};

/** In a DM with no client chosen, these are the person's roles with all their clients. */
function rolesOf(directory: Directory, event: Invocation, client: Client | undefined): Role[] {
  const { id } = event.sender;
  const { install } = directory.settings;
  if (isOperator(install, id)) return ['operator'];
  if (client) return [standing(client, event).role ?? []].flat();
  const theirs = event.direct ? directory.clientsOf(id) : [];
  return [...new Set(theirs.flatMap((settings) => roleIn({ settings, operators: install.operators }, id) ?? []))];
}

const whoami: LobbyCommand = (directory, event, client) => {
  const words = gatewayWording[languageFor(directory, client)];
  const role = rolesOf(directory, event, client)
    .map((one) => words.role[one])
    .join(' / ');
  return [
    words.whoami(event.sender.id, role || words.noRole),
    ...(event.direct ? [] : [words.thisChannel(event.place.channel)]),
    ...(client && role ? [words.clientIs(literal(client.settings.name))] : []),
  ].join(' ');
};

const clientCommand: LobbyCommand = (directory, event, client) => {
  const words = gatewayWording[languageFor(directory, client)];
  const [verb, rest] = firstWord(event.args);
  if (verb === 'new') return newClient(directory, event, rest);
  if (!event.direct) {
    if (!client) return words.unmapped(event.place.channel);
    return standing(client, event).role
      ? `${words.clientIs(literal(client.settings.name))} ${words.switchInDm(commandMark(event.sender.id))}`
      : words.notAllowed;
  }
  const theirs = directory.clientsOf(event.sender.id);
  if (theirs.length === 0) return words.noClients;
  if (!event.args.trim()) return askToChoose(directory, event.sender.id, theirs, client);
  const wanted = findClient(theirs, event.args);
  return wanted
    ? choose(directory, event.sender.id, wanted)
    : words.noSuchClient(literal(event.args), literal(listOf(theirs)));
};

export const lobbyCommands = new Map<string, LobbyCommand>([
  ['help', help],
  ['start', help],
  ['whoami', whoami],
  ['client', clientCommand],
  [
    'dashboard',
    (directory, event, client, link) => sendDashboardLink(directory, event, languageFor(directory, client), link),
  ],
  ...costCommands,
]);

export function lobbyPress(directory: Directory, event: PressEvent): Reply {
  const { verb, subject } = parseAction(event.action);
  if (verb === 'raise') return raiseInstallCap(directory, subject, event.sender);
  if (verb === 'pair') return pressPairing(directory, event, subject);
  const wanted = verb === 'client' && directory.clientsOf(event.sender.id).find(({ id }) => ownerToken(id) === subject);
  return wanted ? choose(directory, event.sender.id, wanted) : gatewayWording[languageFor(directory)].staleButton;
}

/** Chinese is written without spaces, so it may follow the name at once. */
const TEXT_COMMAND = /^([!！/])([a-z]+)(?:\s+|：|$|(?=\p{Script=Han}))(.*)$/isu;

/** `!command` works in any message, and so does `/command` after a mention. Other text is left as it is. */
export function withTextCommand(event: PersonEvent): PersonEvent | Invocation {
  if (event.kind !== 'message' || event.forwarded) return event;
  const [, mark, written = '', args = ''] = TEXT_COMMAND.exec(event.text.trim()) ?? [];
  const name = written.toLowerCase();
  const meantForBot = mark !== '/' || event.direct || event.addressee === 'bot';
  if (!meantForBot || !(commands.has(name) || lobbyCommands.has(name))) return event;
  const { key, place, sender, direct, external, inThread, at } = event;
  return { kind: 'command', key, place, sender, direct, external, inThread, at, name, args };
}
