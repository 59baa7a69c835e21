// A change that waits for a person with no run parked on it: memory after outside text, an edit to a file that
// people own, an erasure. What is applied is the stored payload, which is what the card shows.
import { eq } from 'drizzle-orm';
import { action } from '../chat/button-action.ts';
import type { ChatTarget, Outgoing, Sender } from '../chat/events.ts';
import type { Client } from '../clients/client.ts';
import { isOperator, mayDecide } from '../clients/roles.ts';
import { approvalMessages } from '../messages/approvals.ts';
import { addAudit } from '../store/audit.ts';
import { proposals } from '../store/client-schema.ts';
import { postCard, reviseCard } from '../store/outbox.ts';
import { clearTimer, setTimer } from '../store/timers.ts';
import { DAY } from '../util/clock.ts';
import { newId } from '../util/ids.ts';
import { person, shortId } from './approval-card.ts';

export type Proposal = typeof proposals.$inferSelect;
type Labels = [yes: string, no: string];
type Proposed = Pick<Proposal, 'kind' | 'payload' | 'audience' | 'decider' | 'title' | 'body'>;

export const getProposal = (client: Client, id: string): Proposal | undefined =>
  client.db.select().from(proposals).where(eq(proposals.id, id)).get();

export const pendingProposals = (client: Client): Proposal[] =>
  client.db.select().from(proposals).orderBy(proposals.expiresAt).all();

export function proposalCard(client: Client, { id, kind, title, body, payload }: Proposal): Outgoing {
  const words = approvalMessages[client.settings.language];
  const usual: Labels = kind === 'forget' ? [words.erase, words.cancel] : [words.approve, words.reject];
  const [yes, no] = kind === 'share' ? (payload as { labels: Labels }).labels : usual;
  const buttons = [
    { label: yes, action: action('accept', client, id), style: kind === 'forget' ? 'danger' : 'primary' } as const,
    { label: no, action: action('decline', client, id) },
  ];
  return { text: `**${title}** · ${shortId(id)}\n\n${body}`, buttons };
}

export function showProposal(client: Client, proposal: Proposal, places: ChatTarget[]): void {
  postCard(client, proposal.id, places, proposalCard(client, proposal));
}

export function propose(client: Client, proposed: Proposed, places: ChatTarget[]): Proposal {
  return client.commit(() => {
    // The same words can be proposed for another file, schedule or channel, or for a newer version of it.
    const gist = ({ kind, audience, body, payload }: Proposed) =>
      JSON.stringify([audience, ['file', 'schedule', 'draft', 'share'].includes(kind) ? payload : body]);
    const twin = pendingProposals(client).find((one) => gist(one) === gist(proposed));
    if (twin && proposed.kind !== 'forget') return twin;
    const expiresAt = Math.round(client.clock.now() + client.settings.approvals.expire_days * DAY);
    const proposal = { id: newId(), expiresAt, ...proposed };
    client.db.insert(proposals).values(proposal).run();
    addAudit(client, { action: `${proposal.kind}.proposed`, subject: proposal.id });
    setTimer(client, 'proposal', proposal.id, expiresAt);
    showProposal(client, proposal, places);
    return proposal;
  });
}

export function mayAccept(client: Client, { decider }: Proposal, { id }: Sender): boolean {
  if (decider === 'operator') return isOperator(client, id);
  return decider === id || mayDecide(client, id);
}

/** Ends a proposal, of which only audit rows remain. `body` is called once it is gone, and gives the card's text. */
export function closeProposal(
  client: Client,
  proposal: Proposal,
  state: 'approved' | 'rejected' | 'expired' | 'cancelled',
  { by, body }: { by?: Sender; body?: () => string } = {},
): void {
  const words = approvalMessages[client.settings.language];
  client.db.delete(proposals).where(eq(proposals.id, proposal.id)).run();
  addAudit(client, { action: `${proposal.kind}.${state}`, actor: by?.id, subject: proposal.id });
  clearTimer(client, 'proposal', proposal.id);
  const lines = [`**${words.proposalState[state]}** · ${proposal.title}`, body?.(), by && words.decidedBy(person(by))];
  reviseCard(client, proposal.id, { text: lines.filter(Boolean).join('\n\n') }, 'final');
}

export function expireProposal(client: Client, id: string): void {
  client.commit(() => {
    const proposal = getProposal(client, id);
    if (proposal) closeProposal(client, proposal, 'expired');
  });
}
