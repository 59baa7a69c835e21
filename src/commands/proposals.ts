import { closeProposal, expireProposal, getProposal, mayAccept, type Proposal } from '../approvals/proposals.ts';
import type { Sender } from '../base/events.ts';
import { approvalWording } from '../base/wording/approvals.ts';
import { gatewayWording } from '../base/wording/gateway.ts';
import { memoryWording } from '../base/wording/memory.ts';
import { type Findings, keepFindings } from '../memory/extract.ts';
import type { Erasure } from '../memory/forget.ts';
import { applyEdit, type FileChange } from '../memory/identity.ts';
import { addAudit } from '../store/audit.ts';
import type { Kit } from '../tools/tool.ts';
import type { Handler, PressContext } from './command.ts';
import { erase } from './forget.ts';

function accept({ client, search }: Kit, proposal: Proposal, by: Sender): void {
  const { kind, payload, audience, body } = proposal;
  if (kind === 'forget') {
    // Closed first, or the erasure would find its own card.
    closeProposal(client, proposal, 'approved', { by, body: () => erase(client, search, payload as Erasure) });
  } else if (kind === 'memory') {
    keepFindings(client, audience, payload as Findings, 'approved');
    closeProposal(client, proposal, 'approved', { by, body: () => body });
  } else if (applyEdit(client, payload as FileChange))
    closeProposal(client, proposal, 'approved', { by, body: () => body });
  else
    closeProposal(client, proposal, 'cancelled', {
      by,
      body: () => memoryWording[client.settings.language].fileChanged,
    });
}

/** Returns why the decision was not taken, if it was not. */
export function decideProposal(kit: Kit, id: string, accepted: boolean, by: Sender): string | undefined {
  const { client } = kit;
  const { language } = client.settings;
  if ((getProposal(client, id)?.expiresAt ?? 0) <= client.clock.now()) expireProposal(client, id);
  const proposal = getProposal(client, id);
  if (!proposal) return approvalWording[language].alreadySettled;
  if (!mayAccept(client, proposal, by)) {
    addAudit(client, { action: `${proposal.kind}.press-refused`, actor: by.id, subject: id });
    return proposal.decider === 'operator'
      ? gatewayWording[language].operatorsOnly
      : approvalWording[language].notYours;
  }
  if (accepted) accept(kit, proposal, by);
  else closeProposal(client, proposal, 'rejected', { by });
  return undefined;
}

export const pressProposal =
  (accepted: boolean): Handler<PressContext> =>
  (context) =>
    decideProposal(context, context.subject, accepted, context.event.sender);
