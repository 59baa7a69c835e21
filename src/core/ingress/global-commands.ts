// Commands and presses that belong to no client. They are answered before the next event is routed,
// so a message that follows `/client` cannot reach the client chosen before it.

import { type Linker, sendDashboardLink } from '../../features/dashboard/link.ts';
import { pressPairing } from '../../features/pairing/pairing.ts';
import { raiseInstallCap } from '../budget/raise.ts';
import { parseAction } from '../chat/button-action.ts';
import type { PersonEvent, PressEvent } from '../chat/events.ts';
import type { Invocation, Role } from '../chat/inbox.ts';
import { commandPrefix, platformFor } from '../chat/platforms.ts';
import type { Client } from '../clients/client.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { isOperator, roleIn } from '../clients/roles.ts';
import { asksForHelp, checkArguments, refusal, surplusOf, usageOf } from '../commands/arguments.ts';
import type { Reply } from '../commands/command.ts';
import { commandMenu, commands } from '../commands/table.ts';
import { commandMessages } from '../messages/commands.ts';
import { ingressMessages } from '../messages/ingress.ts';
import { clip, escapeMarkdown, firstWord } from '../util/text.ts';
import { resolveAccess } from './admit.ts';
import { ALL, costCommands } from './cost-commands.ts';
import { askToChoose, choose, findClient, listOf } from './dm-client.ts';
import { newClient } from './onboarding.ts';
import { pressPerson, pressVouch } from './person-cards.ts';
import { usageOfAll } from './usage-all.ts';

type GlobalCommand = (registry: ClientRegistry, event: Invocation, client: Client | undefined, link: Linker) => Reply;

export const languageFor = (registry: ClientRegistry, client?: Client) =>
  (client?.settings ?? registry.settings.install).language;

const help: GlobalCommand = (registry, event, client) => {
  const language = languageFor(registry, client);
  const words = commandMessages[language];
  const note = platformFor(registry, event.place.channel)?.helpNote?.(language);
  const guest = client && resolveAccess(client, event).role === 'guest';
  const mark = commandPrefix(registry, event.place.channel);
  const menu = commandMenu(language).filter(
    ({ name }) => !guest || (commands.get(name) ?? { guests: !costCommands.has(name) && name !== 'dashboard' }).guests,
  );
  const asked = event.args.normalize('NFKC').trim().toLowerCase().replace(/^[!/]/, '');
  const one = menu.find(({ name }) => name === asked);
  if (one) return `${one.description}\n\n${usageOf(one.name, mark, language)}`;
  const lines = menu.map(({ name, description }) => `- \`${mark}${name}\` ${description}`);
  const unknown = asked ? [words.cannotUse(mark + event.name, escapeMarkdown(clip(event.args, 80)))] : [];
  return [...unknown, words.helpIntro, lines.join('\n'), ...(note ? [note] : [])].join('\n\n');
};

/** In a DM with no client chosen, these are the person's roles with all their clients. */
function rolesOf(registry: ClientRegistry, event: Invocation, client: Client | undefined): Role[] {
  const { id } = event.sender;
  const { install } = registry.settings;
  if (isOperator(install, id)) return ['operator'];
  if (client) return [resolveAccess(client, event).role ?? []].flat();
  const theirs = event.direct ? registry.clientsOf(id) : [];
  return [...new Set(theirs.flatMap((settings) => roleIn({ settings, operators: install.operators }, id) ?? []))];
}

const whoami: GlobalCommand = (registry, event, client) => {
  const words = ingressMessages[languageFor(registry, client)];
  const role = rolesOf(registry, event, client)
    .map((one) => words.role[one])
    .join(' / ');
  return [
    words.whoami(event.sender.id, role || words.noRole),
    ...(event.direct ? [] : [words.thisChannel(event.place.channel)]),
    ...(client && role ? [words.clientIs(escapeMarkdown(client.settings.name))] : []),
  ].join(' ');
};

const clientCommand: GlobalCommand = (registry, event, client) => {
  const words = ingressMessages[languageFor(registry, client)];
  const [verb, rest] = firstWord(event.args);
  if (verb === 'new') return newClient(registry, event, rest);
  if (!event.direct) {
    if (!client) return words.unmapped(event.place.channel);
    if (!resolveAccess(client, event).role) return words.notAllowed;
    const mark = commandPrefix(registry, event.sender.id);
    const here = `${words.clientIs(escapeMarkdown(client.settings.name))} ${words.switchInDm(mark)}`;
    return verb ? `${here}\n\n${refusal('client', event.args, mark, client.settings.language)}` : here;
  }
  const theirs = registry.clientsOf(event.sender.id);
  if (theirs.length === 0) return words.noClients;
  if (!event.args.trim()) return askToChoose(registry, event.sender.id, theirs, client);
  const wanted = findClient(theirs, event.args);
  return wanted
    ? choose(registry, event.sender.id, wanted)
    : words.noSuchClient(escapeMarkdown(event.args), escapeMarkdown(listOf(theirs)));
};

/** `/usage all` spans clients, so it is answered here under this name, while `/usage` goes on to its client. */
const USAGE_ALL = 'usage all';

const checked =
  (command: GlobalCommand): GlobalCommand =>
  (registry, event, client, link) => {
    const { name, args, sender, place } = event;
    // A client may be called "help".
    const namesClient =
      ['client', 'pause', 'resume'].includes(name) &&
      asksForHelp(args) &&
      findClient(registry.clientsOf(sender.id), args);
    const objection =
      !namesClient && checkArguments(name, args, commandPrefix(registry, place.channel), languageFor(registry, client));
    return objection || command(registry, event, client, link);
  };

const unchecked: [string, GlobalCommand][] = [
  [USAGE_ALL, usageOfAll],
  ['help', help],
  ['start', help],
  ['whoami', whoami],
  ['client', clientCommand],
  [
    'dashboard',
    (registry, event, client, link) => sendDashboardLink(registry, event, languageFor(registry, client), link),
  ],
  ...costCommands,
];

export const globalCommands = new Map(unchecked.map(([name, command]) => [name, checked(command)]));

export function globalPress(registry: ClientRegistry, event: PressEvent): Reply {
  const { verb, subject } = parseAction(event.action);
  if (verb === 'raise') return raiseInstallCap(registry, subject, event.sender);
  if (verb === 'pair') return pressPairing(registry, event, subject);
  if (verb === 'person') return pressPerson(registry, event, subject);
  if (verb === 'vouch') return pressVouch(registry, event, subject);
  const wanted =
    verb === 'client' && registry.clientsOf(event.sender.id).find(({ id }) => registry.tokenOf(id) === subject);
  return wanted ? choose(registry, event.sender.id, wanted) : ingressMessages[languageFor(registry)].staleButton;
}

/**
 * A Chinese keyboard types ！ for !, ／ or 、 for /, and in full-width mode wide letters too.
 * Chinese is written without spaces, so it may follow the name at once.
 */
const TEXT_COMMAND = /^(?:[!！]|([/／、]))(\s*)([a-zａ-ｚ]+)(?:(\s+|：|$)|(?=\p{Script=Han}))(.*)$/isu;

function withUsageAll(event: Invocation): Invocation {
  const all = event.name === 'usage' && ALL.test(event.args.normalize('NFKC').trim());
  return all ? { ...event, name: USAGE_ALL, args: '' } : event;
}

/** `!command` works in any message, and so does `/command` after a mention. Other text is left as it is. */
export function withTextCommand(event: PersonEvent): PersonEvent | Invocation {
  if (event.kind === 'command')
    return withUsageAll({ ...event, name: event.name.normalize('NFKC').replace(/^[!/]/, '') });
  if (event.kind !== 'message' || event.forwarded) return event;
  const [, slash, gap, written = '', separator, args = ''] = TEXT_COMMAND.exec(event.text.trim()) ?? [];
  const name = written.normalize('NFKC').toLowerCase();
  const meantForBot = !slash || event.direct || event.addressee === 'bot';
  if (!meantForBot || !(commands.has(name) || globalCommands.has(name))) return event;
  // "! new ideas" and "！new品上市了" are sentences that happen to start like a command.
  const joined = separator === undefined && !commands.get(name)?.urgent && !ALL.test(args) && !asksForHelp(args);
  if ((gap && args) || (joined && surplusOf(name, args).surplus)) return event;
  const { key, place, sender, direct, external, inThread, at } = event;
  return withUsageAll({ kind: 'command', key, place, sender, direct, external, inThread, at, name, args });
}
