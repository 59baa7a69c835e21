// Turns a posted form into the equivalent button press or command in the person's DM, and runs the chat handler.

import type { PressEvent } from '../../core/chat/events.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Reply } from '../../core/commands/command.ts';
import { findClientCommand } from '../../core/commands/registry.ts';
import { clientForPress, pressInClient, pressInInstall } from '../../core/decisions/press.ts';
import type { Store } from '../../core/store/database.ts';
import { UserError } from '../../core/util/errors.ts';
import { newId } from '../../core/util/ids.ts';
import { runSkills } from '../skills/index.ts';
import { clientCards, hashOfCard, installCards, NotFound, type RequestContext, viewOf } from './context.ts';

const baseEvent = ({ person }: RequestContext) => ({
  key: `dashboard:${newId()}`,
  place: { channel: person.id },
  sender: person,
  direct: true,
  external: false,
});

/** As in chat, a handler starts inside a transaction, and an async one finishes outside it. */
const inTransaction = (store: Store, handle: () => Reply | Promise<Reply>) =>
  store.commit(() => ({ reply: handle() })).reply;

function press(context: RequestContext): Reply | Promise<Reply> {
  const { app, host, messages } = context;
  const cards = context.param('client') ? clientCards(context, context.client()) : installCards(context);
  const waiting = cards.find(({ id }) => id === context.param('card'));
  if (!waiting) return messages.settled;
  const card = viewOf(context, waiting);
  const button = card.buttons?.find(({ action }) => action === context.param('action'));
  if (!button || hashOfCard(card) !== context.param('hash')) return messages.changed;
  const input = button.ask ? context.param('input').replaceAll('\r\n', '\n') : undefined;
  const event: PressEvent = { ...baseEvent(context), kind: 'press', action: button.action, input };
  const client = clientForPress(app, event);
  if (!client) return inTransaction(app.install, () => pressInInstall(app, event));
  return inTransaction(client, () => pressInClient(host.contextFor(client), event));
}

/** The only commands that a page's buttons may run. */
const ALLOWED_COMMAND = /^(?:schedules (?:pause|resume)|memory undo|approvals revoke) \w+$/;

function command(context: RequestContext, client: Client): Reply | Promise<Reply> {
  const written = context.param('command');
  if (!ALLOWED_COMMAND.test(written)) throw new NotFound();
  const [name = '', ...rest] = written.split(' ');
  const found = findClientCommand(client.features, name);
  return inTransaction(client, () =>
    found?.run({
      ...context.host.contextFor(client),
      command: found,
      event: { ...baseEvent(context), kind: 'command', name, args: rest.join(' ') },
      scope: { audience: `private:${context.person.id}`, clientFacing: false },
      role: context.operator ? 'operator' : 'approver',
      position: 0,
    }),
  );
}

/** Passes only one library, so that a client's own skill is never rolled back in place of the shared one. */
async function rollBack(context: RequestContext, client: Client): Promise<Reply> {
  const libraries = [context.param('own') ? client.library : client.library.parent];
  const skills = { ...context.host.contextFor(client), by: context.person, libraries, places: [] };
  if (!/^[0-9a-f]{64}$/.test(context.param('version'))) throw new NotFound();
  return runSkills(skills, `rollback ${context.param('skill')} ${context.param('version')}`);
}

/** Returns the reply, as Markdown. */
export async function decide(context: RequestContext): Promise<string> {
  try {
    const reply = await (context.param('card')
      ? press(context)
      : (context.param('skill') ? rollBack : command)(context, context.client()));
    return (typeof reply === 'string' ? reply : reply?.text) ?? context.messages.done;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
