import { roleInChannel } from '../../core/clients/roles.ts';
import type { ProposalKind } from '../../core/decisions/proposals.ts';
import { approvalMessages } from '../../core/messages/approvals.ts';
import { applyEntryEdit, type EntryEdit } from './edit-entry.ts';
import { type Findings, keepFindings } from './extract.ts';
import { applyEdit, type FileChange } from './identity.ts';
import { memoryMessages } from './messages.ts';

/** Facts from a conversation that held outside text. */
const findings: ProposalKind<Findings> = {
  name: 'memory',
  duplicateBy: 'body',
  accept: (client, { audience, payload }) => void keepFindings(client, audience, payload, 'approved'),
};

const fileChange: ProposalKind<FileChange> = {
  name: 'file',
  accept: (client, { payload }) =>
    applyEdit(client, payload) ? undefined : memoryMessages[client.settings.language].fileChanged,
};

const entryEdit: ProposalKind<EntryEdit> = {
  name: 'entry',
  duplicateBy: 'body',
  accept(client, { payload }, by) {
    const { language } = client.settings;
    const role = roleInChannel(client, by);
    // A guest's card is about their own profile, which is all that they can edit.
    if (!role || (role === 'guest' && payload.audience === 'team')) return approvalMessages[language].notYours;
    return applyEntryEdit(client, payload) ? undefined : memoryMessages[language].entryChanged;
  },
};

export const memoryProposals: ProposalKind[] = [findings, fileChange, entryEdit];
