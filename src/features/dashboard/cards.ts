// The cards that wait in one database, as this person may see them. Their buttons are those of the chat.
import { and, eq, isNotNull } from 'drizzle-orm';
import { liveRaiseTopics } from '../../core/budget/raise.ts';
import { parseAction } from '../../core/chat/button-action.ts';
import type { Button } from '../../core/chat/events.ts';
import type { Client, Library } from '../../core/clients/client.ts';
import { operatorPlaces, teamPlaces } from '../../core/clients/roles.ts';
import { cardOf as approvalCard, argumentsOf } from '../../core/decisions/approval-card.ts';
import { pendingApprovals } from '../../core/decisions/approvals.ts';
import { mayAccept, pendingProposals, proposalCard } from '../../core/decisions/proposals.ts';
import { calls, outbox } from '../../core/store/client-schema.ts';
import { getConversation } from '../../core/store/conversations.ts';
import type { Store } from '../../core/store/database.ts';
import { sha256 } from '../../core/util/ids.ts';
import { buttonsOf, describeCandidate } from '../skills/card.ts';
import { openCandidates } from '../skills/staging.ts';
import type { RequestContext } from './context.ts';

export interface Shown {
  /** Markdown. */
  text: string;
  buttons?: Button[];
  /** What the chat would attach as a file. */
  whole?: string;
  run?: string;
}

export interface Card {
  id: string;
  client?: Client;
  /** Only the cards of one page are built. */
  show(): Shown;
}

/** A decision is refused if its card no longer says what the person read. */
export const hashOfCard = ({ text, whole = '' }: Shown): string => sha256(text + whole);

function candidateCards(context: RequestContext, library: Library, client?: Client): Card[] {
  return openCandidates(library)
    .filter(({ state }) => state === 'staged')
    .map((candidate) => ({
      id: candidate.id,
      client,
      show() {
        const origin = client ?? context.findClient(candidate.client ?? '');
        const reader = origin && { client: origin, channel: context.person.id };
        const { text } = describeCandidate(library, candidate, true, reader);
        return { text, buttons: buttonsOf(library, candidate) };
      },
    }));
}

/** Cards with no table of their own: questions, pairings, caps, and versions that do worse. */
function postedCards(context: RequestContext, store: Store, known: string[], client?: Client): Card[] {
  const places = [...operatorPlaces(context.app.settings.install), ...(client ? teamPlaces(client) : [])];
  const { channels = [], shared_channels = [] } = client?.settings ?? {};
  const readable = new Set([
    ...places.map(({ channel }) => channel),
    ...channels,
    ...shared_channels,
    context.person.id,
  ]);
  const settings = client?.settings ?? context.app.settings.install;
  const cards = new Map<string, Card>();
  const open = and(isNotNull(outbox.topic), eq(outbox.open, true));
  for (const { topic, post, channel } of store.db.select().from(outbox).where(open).all()) {
    const [first] = post?.buttons ?? [];
    if (!topic || !post || !first || known.includes(topic)) continue;
    const { verb, subject } = parseAction(first.action);
    if (verb === 'raise' && !liveRaiseTopics({ store, settings }).includes(topic)) continue;
    if (verb === 'choose' && client) {
      const call = client.db
        .select()
        .from(calls)
        .where(eq(calls.id, Number.parseInt(subject, 10)))
        .get();
      if (call?.state !== 'waiting' || !context.reads(getConversation(client, call.conversation))) continue;
    } else if (!readable.has(channel)) continue;
    cards.set(topic, { id: topic, client, show: () => post });
  }
  return [...cards.values()];
}

const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

export function clientCards(context: RequestContext, client: Client): Card[] {
  const [approvals, proposals] = [pendingApprovals(client), pendingProposals(client)];
  const withheld = (id: string): Shown => ({ text: context.words.privateCard(id.slice(0, 6)) });
  return [
    ...approvals.map((approval) => ({
      id: approval.id,
      client,
      show() {
        if (!context.reads(getConversation(client, approval.conversation))) return withheld(approval.id);
        const [card, call] = [approvalCard(client, approval), argumentsOf(approval)];
        return { ...card, whole: card.text.includes(call) ? undefined : call, run: approval.run };
      },
    })),
    ...proposals
      .filter(
        (one) => mayAccept(client, one, context.person) && (context.sees(one.audience) || !one.decider.includes(':')),
      )
      .map((one) => ({
        id: one.id,
        client,
        show: () => (context.sees(one.audience) ? proposalCard(client, one) : withheld(one.id)),
      })),
    ...postedCards(context, client, idsOf([...approvals, ...proposals, ...openCandidates(client.library)]), client),
    ...candidateCards(context, client.library, client),
  ];
}

export function installCards(context: RequestContext): Card[] {
  const { install, library } = context.app;
  if (!context.operator) return [];
  return [...postedCards(context, install, idsOf(openCandidates(library))), ...candidateCards(context, library)];
}
