// Nothing that a stranger writes is stored, shown or sent to a model.
import { randomInt } from 'node:crypto';
import { count, eq, lte } from 'drizzle-orm';
import { action } from '../../core/chat/button-action.ts';
import type { Button, PersonEvent, PressEvent } from '../../core/chat/events.ts';
import { ROLES, type Role } from '../../core/chat/inbox.ts';
import type { Directory } from '../../core/clients/registry.ts';
import { isOperator, operatorPlaces } from '../../core/clients/roles.ts';
import { addToList, clientFile, installFile } from '../../core/config/edit.ts';
import { findClient, listOf, MOST_CLIENT_BUTTONS } from '../../core/ingress/dm-client.ts';
import { gatewayWording } from '../../core/messages/ingress.ts';
import { pairings } from '../../core/store/install-schema.ts';
import { postCard, reviseCard, say } from '../../core/store/outbox.ts';
import { firstTimeIn, getState, setState } from '../../core/store/state.ts';
import { DAY, HOUR, MINUTE } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import type { Address } from '../../core/util/ids.ts';
import { clip, literal } from '../../core/util/text.ts';

type Pairing = typeof pairings.$inferSelect;

/** No letter that can be mistaken for another, or for a digit. */
const ALPHABET = 'ABCDEFGHJKMNPQRSTUVWXYZ23456789';
const MOST_WAITING = 200;
/** Beyond this many, strangers get a code but raise no card, so that a flood does not reach the operators. */
const MOST_CARDS = 10;

const newCode = (): string => Array.from({ length: 8 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
const normal = (code: string): string =>
  code
    .normalize('NFKC')
    .replace(/[\s*`-]/g, '')
    .toUpperCase();
const wordsOf = (directory: Directory) => gatewayWording[directory.settings.install.language];
const who = ({ name, person }: Pick<Pairing, 'name' | 'person'>): string => `${literal(clip(name, 60))} (${person})`;

function close({ install }: Directory, pairing: Pairing, text: string): void {
  install.db.delete(pairings).where(eq(pairings.code, pairing.code)).run();
  reviseCard(install, pairing.code, { text }, 'final');
}

export function waitingPairings(directory: Directory): Pairing[] {
  const { db, clock } = directory.install;
  const expired = db
    .select()
    .from(pairings)
    .where(lte(pairings.at, clock.now() - DAY))
    .all();
  for (const pairing of expired) {
    directory.install.commit(() => close(directory, pairing, wordsOf(directory).pairingClosed(who(pairing))));
  }
  return db.select().from(pairings).orderBy(pairings.at).all();
}

/** Whoever first sends this code by DM within the hour becomes an operator. */
export function invite({ install }: Directory): string {
  const code = newCode();
  setState(install, 'invite', `${code} ${install.clock.now() + HOUR}`);
  return code;
}

function takeInvite(directory: Directory, event: PersonEvent): boolean {
  const { install } = directory;
  const [code, expiresAt] = getState(install, 'invite')?.split(' ') ?? [];
  const written = event.kind === 'message' ? event.text : event.kind === 'command' ? event.args : '';
  if (normal(written) !== code || Number(expiresAt) < install.clock.now()) return false;
  addToList(installFile(directory.home), 'operators', event.sender.id);
  directory.reload();
  setState(install, 'invite', undefined);
  return true;
}

function openPairing(directory: Directory, person: Address, name: string): Pairing | undefined {
  const { install, settings } = directory;
  const waiting = install.db.select({ count: count() }).from(pairings).get()?.count ?? 0;
  if (waiting >= MOST_WAITING) return undefined;
  const pairing = { code: newCode(), person, name, at: install.clock.now() };
  install.db.insert(pairings).values(pairing).run();
  const words = wordsOf(directory);
  const buttons = [
    ...ROLES.toReversed().map((role) => ({
      label: words.role[role],
      action: action('pair', install, `${pairing.code}:${role}`),
    })),
    { label: words.ignore, action: action('pair', install, pairing.code) },
  ];
  const card = { text: words.pairingCard(who(pairing), pairing.code), buttons };
  if (waiting < MOST_CARDS) postCard(install, pairing.code, operatorPlaces(settings.install), card);
  return pairing;
}

/** What to answer a stranger's DM, if anything. */
export function greetStranger(directory: Directory, event: PersonEvent): string | undefined {
  const { id, name } = event.sender;
  const known = waitingPairings(directory).find(({ person }) => person === id);
  if (takeInvite(directory, event)) {
    if (known)
      close(directory, known, wordsOf(directory).paired(who(known), wordsOf(directory).role.operator, 'steward init'));
    return wordsOf(directory).welcome;
  }
  const pairing = known ?? openPairing(directory, id, name);
  const due = pairing && firstTimeIn(directory.install, `code:${pairing.code}`, 10 * MINUTE);
  return due ? wordsOf(directory).pairingCode(pairing.code) : undefined;
}

function pairingOf(directory: Directory, code: string): Pairing {
  const pairing = waitingPairings(directory).find((one) => one.code === normal(code));
  if (!pairing) throw new UserError(wordsOf(directory).noSuchCode(code));
  return pairing;
}

/** Lists the person in the configuration, where people can see and undo it. */
export function pair(
  directory: Directory,
  code: string,
  role: Role,
  clientName: string | undefined,
  by: string,
): Pairing {
  const { home, install } = directory;
  const words = wordsOf(directory);
  const pairing = pairingOf(directory, code);
  let title: string = words.role[role];
  if (role === 'operator') addToList(installFile(home), 'operators', pairing.person);
  else {
    const clients = [...directory.settings.clients.values()];
    const client = findClient(clients, clientName ?? '');
    if (!client) throw new UserError(words.whichClient(listOf(clients)));
    addToList(clientFile(home, client.id), `${role}s`, pairing.person);
    title += ` · ${literal(client.name)}`;
  }
  directory.reload();
  install.commit(() => {
    close(directory, pairing, words.paired(who(pairing), title, by));
    say(install, { channel: pairing.person, clientFacing: true }, words.welcome);
  });
  return pairing;
}

function askForClient(directory: Directory, pairing: Pairing, role: Role): void {
  const { install, settings } = directory;
  const words = wordsOf(directory);
  const on = (token: string) => action('pair', install, `${pairing.code}:${role}:${token}`);
  const clients = [...settings.clients.values()];
  const buttons: Button[] = [
    ...clients
      .slice(0, MOST_CLIENT_BUTTONS)
      .map(({ id, name }) => ({ label: clip(name, 40), action: on(directory.tokenOf(id)) })),
    ...(clients.length > MOST_CLIENT_BUTTONS
      ? [{ label: words.anotherClient, action: on('typed'), ask: words.askClient }]
      : []),
    { label: words.ignore, action: action('pair', install, pairing.code) },
  ];
  reviseCard(install, pairing.code, { text: words.pairingClient(who(pairing), words.role[role]), buttons }, 'open');
}

/** A press on a pairing card, whose subject is `code`, `code:role` or `code:role:client`. */
export function pressPairing(directory: Directory, event: PressEvent, subject: string): string | undefined {
  const words = wordsOf(directory);
  if (!isOperator(directory.settings.install, event.sender.id)) return words.operatorsOnly;
  const [code = '', roleName, token] = subject.split(':');
  const pairing = pairingOf(directory, code);
  const role = ROLES.find((one) => one === roleName);
  if (!role) close(directory, pairing, words.pairingClosed(who(pairing)));
  else if (role !== 'operator' && !token) askForClient(directory, pairing, role);
  else {
    const client = event.input ?? directory.clientOfToken(token ?? '')?.id;
    pair(directory, code, role, client, who({ name: event.sender.name, person: event.sender.id }));
  }
  return undefined;
}
