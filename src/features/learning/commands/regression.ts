// A press on the card of a version that does worse.
import type { Library } from '../../../core/clients/client.ts';
import { person } from '../../../core/decisions/approval-card.ts';
import { reviseCard } from '../../../core/store/outbox.ts';
import { getState, setState } from '../../../core/store/state.ts';
import { escapeMarkdown } from '../../../core/util/text.ts';
import { archive, eventsOf, messagesOf, requireSay, rollback, type SkillsContext, tended } from '../../skills/index.ts';
import { outcomeMessages } from '../outcomes/messages.ts';
import { lastChange, regressionTopic } from '../outcomes/regression.ts';

export const pressRegression = (context: SkillsContext, library: Library, pressed: string) =>
  tended(context, () => keepOrRevert(context, library, pressed));

/** `pressed` is `verdict:` and then the library, the ledger's event and both hashes. */
function keepOrRevert(context: SkillsContext, library: Library, pressed: string): string | undefined {
  const [, verdict, subject = '', id] = /^(\w+):([os](\d+):.*)$/.exec(pressed) ?? [];
  const { store, settings } = library;
  const words = outcomeMessages[settings.language];
  const topic = regressionTopic(subject);
  requireSay(context, library);
  const name = eventsOf(library).find((event) => event.id === Number(id))?.name;
  if (!name || getState(store, topic) !== 'open') return messagesOf(context).settled;
  const close = (text: string) =>
    store.commit(() => {
      setState(store, topic, 'closed');
      reviseCard(store, topic, { text }, 'final');
    });
  const change = lastChange(library, name);
  if (change?.subject !== subject) {
    close(words.overtaken(escapeMarkdown(name)));
    return undefined;
  }
  const { event, live, previous } = change;
  const by = messagesOf(context).decidedBy(person(context.by));
  const why = `${live} did worse than ${previous}`;
  const reverted = () => close(`${words.reverted(escapeMarkdown(name), previous)}\n\n${by}`);
  if (verdict === 'keep') close(`${words.kept(escapeMarkdown(name), live)}\n\n${by}`);
  else if (event.previous) rollback(library, name, event.previous, context.by, why, reverted);
  else {
    // The shared version shows through again.
    archive(library, name, context.by.id, why);
    reverted();
  }
  return undefined;
}
