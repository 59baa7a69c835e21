// The cards that wait, as this person may see them. Their buttons are those of the chat.
import type { Client } from '../../core/clients/client.ts';
import { type WaitingCard, waitingCards } from '../../core/decisions/cards.ts';
import type { CardView } from '../../core/decisions/kind.ts';
import { sha256, shortId } from '../../core/util/ids.ts';
import type { RequestContext } from './context.ts';

/** A decision is refused if its card no longer says what the person read. */
export const hashOfCard = ({ text, whole = '' }: CardView): string => sha256(text + whole);

export const viewOf = (context: RequestContext, card: WaitingCard): CardView =>
  card.render() ?? { text: context.words.privateCard(shortId(card)) };

export const clientCards = (context: RequestContext, client: Client): WaitingCard[] =>
  waitingCards(context.app, context, client);

export const installCards = (context: RequestContext): WaitingCard[] =>
  context.operator ? waitingCards(context.app, context) : [];
