// Nothing that a stranger writes is stored, shown or sent to a model.
import { randomInt } from 'node:crypto';
import { count, eq, lte } from 'drizzle-orm';
import { action } from '../../core/chat/button-action.ts';
import type { Button, PersonEvent, PressEvent } from '../../core/chat/events.ts';
import { ROLES, type Role } from '../../core/chat/inbox.ts';
import type { ClientRegistry } from '../../core/clients/registry.ts';
import { isOperator, operatorPlaces } from '../../core/clients/roles.ts';
import { addToList, clientFile, installFile } from '../../core/config/edit.ts';
import { findClient, listOf, MAX_CLIENT_BUTTONS } from '../../core/ingress/dm-client.ts';
import { ingressMessages } from '../../core/messages/ingress.ts';
import { pairings } from '../../core/store/install-schema.ts';
import { enqueueMessage, postCard, reviseCard } from '../../core/store/outbox.ts';
import { firstTimeIn, getState, setState } from '../../core/store/state.ts';
import { DAY, HOUR, MINUTE } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import type { Address } from '../../core/util/ids.ts';
import { clip, escapeMarkdown } from '../../core/util/text.ts';

type Pairing = typeof pairings.$inferSelect;

/** No letter that can be mistaken for another, or for a digit. */
const ALPHABET = 'ABCDEFGHJKMNPQRSTUVWXYZ23456789';
const MAX_WAITING = 200;
/** Beyond this many, strangers get a code but raise no card, so that a flood does not reach the operators. */
const MAX_CARDS = 10;

const newCode = (): string => Array.from({ length: 8 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
const normal = (code: string): string =>
  code
    .normalize('NFKC')
    .replace(/[\s*`-]/g, '')
    .toUpperCase();
const messagesOf = (registry: ClientRegistry) => ingressMessages[registry.settings.install.language];
const who = ({ name, person }: Pick<Pairing, 'name' | 'person'>): string =>
  `${escapeMarkdown(clip(name, 60))} (${person})`;

function close({ install }: ClientRegistry, pairing: Pairing, text: string): void {
  install.db.delete(pairings).where(eq(pairings.code, pairing.code)).run();
  reviseCard(install, pairing.code, { text }, 'final');
}

export function waitingPairings(registry: ClientRegistry): Pairing[] {
  const { db, clock } = registry.install;
  const expired = db
    .select()
    .from(pairings)
    .where(lte(pairings.at, clock.now() - DAY))
    .all();
  for (const pairing of expired) {
    registry.install.commit(() => close(registry, pairing, messagesOf(registry).pairingClosed(who(pairing))));
  }
  return db.select().from(pairings).orderBy(pairings.at).all();
}

/** Whoever first sends this code by DM within the hour becomes an operator. */
export function invite({ install }: ClientRegistry): string {
  const code = newCode();
  setState(install, 'invite', `${code} ${install.clock.now() + HOUR}`);
  return code;
}

function takeInvite(registry: ClientRegistry, event: PersonEvent): boolean {
  const { install } = registry;
  const [code, expiresAt] = getState(install, 'invite')?.split(' ') ?? [];
  const written = event.kind === 'message' ? event.text : event.kind === 'command' ? event.args : '';
  if (normal(written) !== code || Number(expiresAt) < install.clock.now()) return false;
  addToList(installFile(registry.home), 'operators', event.sender.id);
  registry.reload();
  setState(install, 'invite', undefined);
  return true;
}

function openPairing(registry: ClientRegistry, person: Address, name: string): Pairing | undefined {
  const { install, settings } = registry;
  const waiting = install.db.select({ count: count() }).from(pairings).get()?.count ?? 0;
  if (waiting >= MAX_WAITING) return undefined;
  const pairing = { code: newCode(), person, name, at: install.clock.now() };
  install.db.insert(pairings).values(pairing).run();
  const words = messagesOf(registry);
  const buttons = [
    ...ROLES.toReversed().map((role) => ({
      label: words.role[role],
      action: action('pair', install, `${pairing.code}:${role}`),
    })),
    { label: words.ignore, action: action('pair', install, pairing.code) },
  ];
  const card = { text: words.pairingCard(who(pairing), pairing.code), buttons };
  if (waiting < MAX_CARDS) postCard(install, pairing.code, operatorPlaces(settings.install), card);
  return pairing;
}

/** What to answer a stranger's DM, if anything. */
export function startPairing(registry: ClientRegistry, event: PersonEvent): string | undefined {
  const { id, name } = event.sender;
  const known = waitingPairings(registry).find(({ person }) => person === id);
  if (takeInvite(registry, event)) {
    if (known)
      close(
        registry,
        known,
        messagesOf(registry).paired(who(known), messagesOf(registry).role.operator, 'steward init'),
      );
    return messagesOf(registry).welcome;
  }
  const pairing = known ?? openPairing(registry, id, name);
  const due = pairing && firstTimeIn(registry.install, `code:${pairing.code}`, 10 * MINUTE);
  return due ? messagesOf(registry).pairingCode(pairing.code) : undefined;
}

function pairingOf(registry: ClientRegistry, code: string): Pairing {
  const pairing = waitingPairings(registry).find((one) => one.code === normal(code));
  if (!pairing) throw new UserError(messagesOf(registry).noSuchCode(code));
  return pairing;
}

/** Lists the person in the configuration, where people can see and undo it. */
export function pair(
  registry: ClientRegistry,
  code: string,
  role: Role,
  clientName: string | undefined,
  by: string,
): Pairing {
  const { home, install } = registry;
  const words = messagesOf(registry);
  const pairing = pairingOf(registry, code);
  let title: string = words.role[role];
  if (role === 'operator') addToList(installFile(home), 'operators', pairing.person);
  else {
    const clients = [...registry.settings.clients.values()];
    const client = findClient(clients, clientName ?? '');
    if (!client) throw new UserError(words.whichClient(listOf(clients)));
    addToList(clientFile(home, client.id), `${role}s`, pairing.person);
    title += ` · ${escapeMarkdown(client.name)}`;
  }
  registry.reload();
  install.commit(() => {
    close(registry, pairing, words.paired(who(pairing), title, by));
    enqueueMessage(install, { channel: pairing.person, clientFacing: true }, words.welcome);
  });
  return pairing;
}

function askForClient(registry: ClientRegistry, pairing: Pairing, role: Role): void {
  const { install, settings } = registry;
  const words = messagesOf(registry);
  const on = (token: string) => action('pair', install, `${pairing.code}:${role}:${token}`);
  const clients = [...settings.clients.values()];
  const buttons: Button[] = [
    ...clients
      .slice(0, MAX_CLIENT_BUTTONS)
      .map(({ id, name }) => ({ label: clip(name, 40), action: on(registry.tokenOf(id)) })),
    ...(clients.length > MAX_CLIENT_BUTTONS
      ? [{ label: words.anotherClient, action: on('typed'), ask: words.askClient }]
      : []),
    { label: words.ignore, action: action('pair', install, pairing.code) },
  ];
  reviseCard(install, pairing.code, { text: words.pairingClient(who(pairing), words.role[role]), buttons }, 'open');
}

/** A press on a pairing card, whose subject is `code`, `code:role` or `code:role:client`. */
export function pressPairing(registry: ClientRegistry, event: PressEvent, subject: string): string | undefined {
  const words = messagesOf(registry);
  if (!isOperator(registry.settings.install, event.sender.id)) return words.operatorsOnly;
  const [code = '', roleName, token] = subject.split(':');
  const pairing = pairingOf(registry, code);
  const role = ROLES.find((one) => one === roleName);
  if (!role) close(registry, pairing, words.pairingClosed(who(pairing)));
  else if (role !== 'operator' && !token) askForClient(registry, pairing, role);
  else {
    const client = event.input ?? registry.clientOfToken(token ?? '')?.id;
    pair(registry, code, role, client, who({ name: event.sender.name, person: event.sender.id }));
  }
  return undefined;
}
