// A press on the card of a version that does worse.
import { person } from '../../../core/decisions/approval-card.ts';
import { reviseCard } from '../../../core/store/outbox.ts';
import { getState, setState } from '../../../core/store/state.ts';
import { literal } from '../../../core/util/text.ts';
import { type Desk, requireSay, wordsOf } from '../../skills/commands/context.ts';
import { eventsOf } from '../../skills/ledger.ts';
import { archive, rollback } from '../../skills/lifecycle.ts';
import { outcomeWording } from '../outcomes/messages.ts';
import { lastChange, setbackTopic } from '../outcomes/regression.ts';

/** `pressed` is `verdict:` and then the library, the ledger's event and both hashes. */
export function pressSetback(desk: Desk, pressed: string): string | undefined {
  const [, verdict, subject = '', owner, id] = /^(\w+):(([os])(\d+):.*)$/.exec(pressed) ?? [];
  const library = owner === 'o' ? desk.client.library : desk.client.library.parent;
  const { store, settings } = library;
  const words = outcomeWording[settings.language];
  const topic = setbackTopic(subject);
  requireSay(desk, library);
  const name = eventsOf(library).find((event) => event.id === Number(id))?.name;
  if (!name || getState(store, topic) !== 'open') return wordsOf(desk).settled;
  const close = (text: string) =>
    store.commit(() => {
      setState(store, topic, 'closed');
      reviseCard(store, topic, { text }, 'final');
    });
  const change = lastChange(library, name);
  if (change?.subject !== subject) {
    close(words.overtaken(literal(name)));
    return undefined;
  }
  const { event, live, previous } = change;
  const by = wordsOf(desk).decidedBy(person(desk.by));
  const why = `${live} did worse than ${previous}`;
  const reverted = () => close(`${words.reverted(literal(name), previous)}\n\n${by}`);
  if (verdict === 'keep') close(`${words.kept(literal(name), live)}\n\n${by}`);
  else if (event.previous) rollback(library, name, event.previous, desk.by, why, reverted);
  else {
    // The shared version shows through again.
    archive(library, name, desk.by.id, why);
    reverted();
  }
  return undefined;
}
