// Which client a person's DM is about.
import { action } from '../chat/button-action.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/registry.ts';
import { commandMark } from '../commands/command.ts';
import type { ClientSettings } from '../config/settings.ts';
import { gatewayWording } from '../messages/ingress.ts';
import type { Post } from '../store/common-schema.ts';
import { say } from '../store/outbox.ts';
import { getState, setState } from '../store/state.ts';
import { type Address, TERMINAL } from '../util/ids.ts';
import { clip, literal } from '../util/text.ts';

export const MOST_CLIENT_BUTTONS = 12;
const MOST_LISTED = 60;

export function findClient(clients: ClientSettings[], written: string): ClientSettings | undefined {
  const wanted = written.trim().toLowerCase();
  const named = clients.filter(({ name }) => name.toLowerCase() === wanted);
  return clients.find(({ id }) => id.toLowerCase() === wanted) ?? (named.length === 1 ? named[0] : undefined);
}

export const listOf = (clients: ClientSettings[]): string =>
  [...clients.slice(0, MOST_LISTED).map(({ id }) => id), ...(clients.length > MOST_LISTED ? ['…'] : [])].join(', ');

/** The person's only client, or the one that they chose. A newcomer at the terminal gets the first. */
export function dmClient(directory: Directory, person: Address, theirs: ClientSettings[]): Client | undefined {
  if (theirs.length === 1) return directory.reach(theirs[0]?.id);
  const chosen = getState(directory.install, `client:${person}`);
  const fallback = person === TERMINAL && chosen === undefined ? theirs[0] : undefined;
  return directory.reach((theirs.find(({ id }) => id === chosen) ?? fallback)?.id);
}

/** Tells a newcomer at the terminal which client they got, and keeps it when others are added. */
export function keepFirstClient({ install }: Directory, person: Address, theirs: ClientSettings[]): void {
  const [first, second] = theirs;
  if (person !== TERMINAL || !first || !second || getState(install, `client:${person}`) !== undefined) return;
  const words = gatewayWording[first.language];
  const text = `${words.clientIs(literal(first.name))} ${words.others('/', literal(listOf(theirs)))}`;
  install.commit(() => {
    setState(install, `client:${person}`, first.id);
    say(install, { channel: person }, text);
  });
}

export function choose(directory: Directory, person: Address, client: ClientSettings): string {
  setState(directory.install, `client:${person}`, client.id);
  return gatewayWording[client.language].nowClient(literal(client.name));
}

export function askToChoose(directory: Directory, person: Address, theirs: ClientSettings[], current?: Client): Post {
  const words = gatewayWording[current?.settings.language ?? directory.settings.install.language];
  const mark = commandMark(person);
  const lines = [current ? words.clientIs(literal(current.settings.name)) : words.chooseClient];
  if (theirs.length < 2) return { text: lines.join('\n\n') };
  const buttons = theirs.slice(0, MOST_CLIENT_BUTTONS).map(({ id, name }) => ({
    label: clip(name, 40),
    action: action('client', directory.install, directory.tokenOf(id)),
  }));
  return { text: [...lines, words.others(mark, literal(listOf(theirs)))].join('\n\n'), buttons };
}
