// A form becomes the press or command that it would be in the person's DM, and goes to the same handler.
import { parseAction } from '../../core/chat/button-action.ts';
import type { PressEvent } from '../../core/chat/events.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Reply } from '../../core/commands/command.ts';
import { commands, presses } from '../../core/commands/table.ts';
import type { Store } from '../../core/store/database.ts';
import { UserError } from '../../core/util/errors.ts';
import { newId } from '../../core/util/ids.ts';
import { clientCards, hashOfCard, installCards } from './cards.ts';
import { NotFound, type Visit } from './context.ts';

const arrival = ({ person }: Visit) => ({
  key: `dashboard:${newId()}`,
  place: { channel: person.id },
  sender: person,
  direct: true,
  external: false,
});

/** As in chat, a handler starts inside a transaction, and one that waits finishes outside it. */
const committed = (store: Store, handle: () => Reply | Promise<Reply>) =>
  store.commit(() => ({ reply: handle() })).reply;

function press(visit: Visit): Reply | Promise<Reply> {
  const { directory, services, words } = visit;
  const cards = visit.param('client') ? clientCards(visit, visit.client()) : installCards(visit);
  const card = cards.find(({ id }) => id === visit.param('card'))?.show();
  if (!card) return words.settled;
  const button = card.buttons?.find(({ action }) => action === visit.param('action'));
  if (!button || hashOfCard(card) !== visit.param('hash')) return words.changed;
  const input = button.ask ? visit.param('input').replaceAll('\r\n', '\n') : undefined;
  const event: PressEvent = { ...arrival(visit), kind: 'press', action: button.action, input };
  const { verb, owner, subject } = parseAction(button.action);
  const named = owner ? directory.clientOfToken(owner) : undefined;
  const client = named ?? (verb === 'skill' ? directory.anyClient() : undefined);
  if (!client) return committed(directory.install, () => services.lobbyPress(event));
  return committed(client, () => presses.get(verb)?.({ ...services.kitFor(client), event, subject }));
}

/** All that a page offers besides cards. */
const OFFERED = /^(?:schedules (?:pause|resume)|memory undo|approvals revoke) \w+$/;

function command(visit: Visit, client: Client): Reply | Promise<Reply> {
  const written = visit.param('command');
  if (!OFFERED.test(written)) throw new NotFound();
  const [name = '', ...rest] = written.split(' ');
  return committed(client, () =>
    commands.get(name)?.run({
      ...visit.services.kitFor(client),
      event: { ...arrival(visit), kind: 'command', name, args: rest.join(' ') },
      scope: { audience: `private:${visit.person.id}`, clientFacing: false },
      role: visit.operator ? 'operator' : 'approver',
      position: 0,
    }),
  );
}

/** The desk holds one library, or a client's own skill could be rolled back in place of the shared one. */
async function rollBack(visit: Visit, client: Client): Promise<Reply> {
  const { runSkills } = await import('../skills/commands/run.ts');
  const libraries = [visit.param('own') ? client.library : client.library.parent];
  const desk = { ...visit.services.kitFor(client), by: visit.person, libraries, places: [] };
  if (!/^[0-9a-f]{64}$/.test(visit.param('version'))) throw new NotFound();
  return runSkills(desk, `rollback ${visit.param('skill')} ${visit.param('version')}`);
}

/** Returns the reply, as Markdown. */
export async function decide(visit: Visit): Promise<string> {
  try {
    const reply = await (visit.param('card')
      ? press(visit)
      : (visit.param('skill') ? rollBack : command)(visit, visit.client()));
    return (typeof reply === 'string' ? reply : reply?.text) ?? visit.words.done;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
