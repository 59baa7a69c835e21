import { acceptShare, objectionToShare } from '../../features/files/share-file.ts';
import { mayStillErase, startErasure } from '../../features/forget/jobs.ts';
import { forgetMessages } from '../../features/forget/messages.ts';
import { addFeedback } from '../../features/learning/outcomes/feedback.ts';
import { applyEntryEdit, type EntryEdit } from '../../features/memory/edit-entry.ts';
import { type Findings, keepFindings } from '../../features/memory/extract.ts';
import { applyEdit, type FileChange } from '../../features/memory/identity.ts';
import { memoryMessages } from '../../features/memory/messages.ts';
import { changeSchedule } from '../../features/schedules/calendar.ts';
import { scheduleMessages } from '../../features/schedules/messages.ts';
import { type Draft, sendDraft } from '../../features/schedules/results.ts';
import { getSchedule } from '../../features/schedules/schedules.ts';
import type { Plan } from '../../features/schedules/tables.ts';
import type { Sender } from '../chat/events.ts';
import { roleInChannel } from '../clients/roles.ts';
import { closeProposal, expireProposal, getProposal, mayAccept, type Proposal } from '../decisions/proposals.ts';
import { approvalMessages } from '../messages/approvals.ts';
import { ingressMessages } from '../messages/ingress.ts';
import { addAudit } from '../store/audit.ts';
import type { ClientContext } from '../tools/tool.ts';
import { sha256 } from '../util/ids.ts';
import { canonicalJson } from '../util/text.ts';
import type { Handler, PressContext } from './command.ts';

/** This is stored in a proposal, so its shape is a file format. */
export interface ScheduleChange {
  schedule: string;
  beforeHash: string;
  plan: Plan;
}

/** Returns why it could not be applied, if it could not. */
function apply({ client }: ClientContext, { kind, payload, audience }: Proposal, by: Sender): string | undefined {
  const { language } = client.settings;
  if (kind === 'file')
    return applyEdit(client, payload as FileChange) ? undefined : memoryMessages[language].fileChanged;
  if (kind === 'entry') {
    const role = roleInChannel(client, by);
    // A guest's card is about their own profile, which is all that they can edit.
    if (!role || (role === 'guest' && (payload as EntryEdit).audience === 'team'))
      return approvalMessages[language].notYours;
    return applyEntryEdit(client, payload as EntryEdit) ? undefined : memoryMessages[language].entryChanged;
  }
  if (kind === 'draft')
    return sendDraft(client, payload as Draft) ? undefined : scheduleMessages[language].placeChanged;
  if (kind === 'schedule') {
    const { schedule: id, beforeHash, plan } = payload as ScheduleChange;
    const schedule = getSchedule(client, id);
    if (!schedule || sha256(canonicalJson(schedule.plan)) !== beforeHash) return scheduleMessages[language].gone;
    changeSchedule(client, schedule, plan, by.id);
  } else keepFindings(client, audience, payload as Findings, 'approved');
  return undefined;
}

function accept(context: ClientContext, proposal: Proposal, by: Sender): void {
  const { client } = context;
  if (proposal.kind === 'forget') {
    startErasure(client, proposal, by);
    return;
  }
  if (proposal.kind === 'share') {
    acceptShare(client, proposal, by);
    return;
  }
  const obstacle = apply(context, proposal, by);
  closeProposal(client, proposal, obstacle ? 'cancelled' : 'approved', { by, body: () => obstacle ?? proposal.body });
}

/** Returns why the decision was not taken, if it was not. */
export function decideProposal(context: ClientContext, id: string, accepted: boolean, by: Sender): string | undefined {
  const { client } = context;
  const { language } = client.settings;
  if ((getProposal(client, id)?.expiresAt ?? 0) <= client.clock.now()) expireProposal(client, id);
  const proposal = getProposal(client, id);
  if (!proposal) return approvalMessages[language].alreadySettled;
  if (!mayAccept(client, proposal, by)) {
    addAudit(client, { action: `${proposal.kind}.press-refused`, actor: by.id, subject: id });
    return proposal.decider === 'operator'
      ? ingressMessages[language].operatorsOnly
      : approvalMessages[language].notYours;
  }
  const objection = accepted && proposal.kind === 'share' && objectionToShare(client, proposal, by);
  if (objection) return objection;
  if (accepted && proposal.kind === 'forget' && !mayStillErase(client, proposal, by))
    return forgetMessages[language].noLongerAllowed;
  if (accepted) accept(context, proposal, by);
  else closeProposal(client, proposal, 'rejected', { by });
  const run = !accepted && proposal.kind === 'draft' && (proposal.payload as Draft).run;
  if (run) addFeedback(client, { run, person: by.id, source: id, kind: 'rejection' });
  return undefined;
}

export const pressProposal =
  (accepted: boolean): Handler<PressContext> =>
  (context) =>
    decideProposal(context, context.subject, accepted, context.event.sender);
