// Which client a person's DM is about.

import { action } from '../chat/button-action.ts';
import { commandPrefix } from '../chat/platforms.ts';
import type { AdminApp } from '../clients/app.ts';
import type { Client } from '../clients/client.ts';
import type { ClientSettings } from '../config/settings.ts';
import type { InstallDecisionKind } from '../decisions/kind.ts';
import { ingressMessages } from '../messages/ingress.ts';
import type { OutboxMessage } from '../store/common-schema.ts';
import { enqueueMessage } from '../store/outbox.ts';
import { getState, setState } from '../store/state.ts';
import { type Address, TERMINAL } from '../util/ids.ts';
import { clip, escapeMarkdown } from '../util/text.ts';

export const MAX_CLIENT_BUTTONS = 12;
const MAX_LISTED = 60;

export function findClient(clients: ClientSettings[], written: string): ClientSettings | undefined {
  const wanted = written.trim().toLowerCase();
  const named = clients.filter(({ name }) => name.toLowerCase() === wanted);
  return clients.find(({ id }) => id.toLowerCase() === wanted) ?? (named.length === 1 ? named[0] : undefined);
}

export const listClientIds = (clients: ClientSettings[]): string =>
  [...clients.slice(0, MAX_LISTED).map(({ id }) => id), ...(clients.length > MAX_LISTED ? ['…'] : [])].join(', ');

/** The person's only client, or the one that they chose. The terminal gets the first until it chooses. */
export function dmClient(app: AdminApp, person: Address, theirs: ClientSettings[]): Client | undefined {
  if (theirs.length === 1) return app.clientOrRemote(theirs[0]?.id);
  const chosen = getState(app.install, `client:${person}`);
  const fallback = person === TERMINAL && chosen === undefined ? theirs[0] : undefined;
  return app.clientOrRemote((theirs.find(({ id }) => id === chosen) ?? fallback)?.id);
}

/** Saves the terminal's default client and says which it is, so that adding clients does not change it. */
export function saveDefaultClient({ install }: AdminApp, person: Address, theirs: ClientSettings[]): void {
  const [first, second] = theirs;
  if (person !== TERMINAL || !first || !second || getState(install, `client:${person}`) !== undefined) return;
  const messages = ingressMessages[first.language];
  const text = `${messages.clientIs(escapeMarkdown(first.name))} ${messages.others('/', escapeMarkdown(listClientIds(theirs)))}`;
  install.commit(() => {
    setState(install, `client:${person}`, first.id);
    enqueueMessage(install, { channel: person }, text);
  });
}

export function chooseClient(app: AdminApp, person: Address, client: ClientSettings): string {
  setState(app.install, `client:${person}`, client.id);
  return ingressMessages[client.language].nowClient(escapeMarkdown(client.name));
}

export function askToChoose(app: AdminApp, person: Address, theirs: ClientSettings[], current?: Client): OutboxMessage {
  const messages = ingressMessages[current?.settings.language ?? app.settings.install.language];
  const prefix = commandPrefix(app, person);
  const lines = [current ? messages.clientIs(escapeMarkdown(current.settings.name)) : messages.chooseClient];
  if (theirs.length < 2) return { text: lines.join('\n\n') };
  const buttons = theirs.slice(0, MAX_CLIENT_BUTTONS).map(({ id, name }) => ({
    label: clip(name, 40),
    action: action('client', app.install, app.tokenOf(id)),
  }));
  return { text: [...lines, messages.others(prefix, escapeMarkdown(listClientIds(theirs)))].join('\n\n'), buttons };
}

export const clientChoice: InstallDecisionKind<ClientSettings> = {
  verbs: ['client'],
  load: ({ app, subject }) =>
    app.clientOfToken(subject)?.settings ?? ingressMessages[app.settings.install.language].staleButton,
  // The same reply as for a removed client, so that it does not reveal which clients exist.
  mayDecide: ({ app, by }, wanted) =>
    app.clientsOf(by.id).some(({ id }) => id === wanted.id) ||
    ingressMessages[app.settings.install.language].staleButton,
  resolve: ({ app, by }, wanted) => chooseClient(app, by.id, wanted),
};
