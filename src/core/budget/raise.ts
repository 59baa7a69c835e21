// The card that raises a cap for today. Its button names the cap as it stood, so once that has moved a press does nothing.
import { action } from '../chat/button-action.ts';
import type { ChatTarget, Sender } from '../chat/events.ts';
import type { App } from '../clients/app.ts';
import type { Client } from '../clients/client.ts';
import { isOperator, mayDecide } from '../clients/roles.ts';
import type { CommonSettings } from '../config/settings.ts';
import { budgetMessages } from '../messages/budget.ts';
import { addAudit } from '../store/audit.ts';
import type { Store } from '../store/database.ts';
import { postCard, retireCard, reviseCard } from '../store/outbox.ts';
import { getState, setState } from '../store/state.ts';
import { sha256 } from '../util/ids.ts';
import { escapeMarkdown } from '../util/text.ts';
import { type Account, accountOf, type Cap, capsOf, raiseForToday, raiseStep } from './caps.ts';

type Holder = Account & { settings: Pick<CommonSettings, 'language'> };

/** The subject of the button that would raise this cap now. */
export const offerOf = ({ key, period, configured, raises }: Cap): string =>
  sha256([key, period, configured, raises].join()).slice(0, 16);

const topicOf = (offer: string) => `raise-${offer}`;

/** The topics of the cards whose button would still raise a cap. Yesterday's would not. */
export const liveRaiseTopics = (account: Account): string[] => capsOf(account).map((cap) => topicOf(offerOf(cap)));

/** Call it inside a transaction. */
export function postRaiseCard({ store, settings }: Holder, cap: Cap, places: ChatTarget[], text: string): void {
  const [offer, key] = [offerOf(cap), `raise-card:${cap.key}`];
  const earlier = getState(store, key);
  if (earlier && earlier !== offer) retireCard(store, topicOf(earlier));
  setState(store, key, offer);
  const label = budgetMessages[settings.language].raise(raiseStep(cap));
  postCard(store, topicOf(offer), places, { text, buttons: [{ label, action: action('raise', store, offer) }] });
}

function decide(holder: Holder, offer: string, by: Sender, allowed: boolean, name?: string): string | undefined {
  const { store } = holder;
  const words = budgetMessages[holder.settings.language];
  return store.commit(() => {
    const cap = capsOf(holder).find((one) => offerOf(one) === offer);
    if (!allowed) {
      addAudit(store, { action: 'cap.press-refused', actor: by.id, subject: cap?.key ?? offer });
      return name === undefined ? words.operatorsOnly : words.approversOnly;
    }
    if (!cap) return words.staleRaise;
    const usd = raiseForToday(holder, cap);
    addAudit(store, { action: 'cap.raised', actor: by.id, subject: `${cap.key}=${Number(usd.toFixed(6))}` });
    const text = words.raised(escapeMarkdown(by.name), name && escapeMarkdown(name), { key: cap.key, usd });
    reviseCard(store, topicOf(offer), { text }, 'final');
    return undefined;
  });
}

/** Returns why not, if it was not raised. */
export const raiseClientCap = (client: Client, offer: string, by: Sender) =>
  decide(accountOf(client), offer, by, mayDecide(client, by.id), client.settings.name);

export function raiseInstallCap(app: App, offer: string, by: Sender) {
  const [store, settings]: [Store, App['settings']['install']] = [app.install, app.settings.install];
  return decide({ store, settings }, offer, by, isOperator(settings, by.id));
}
