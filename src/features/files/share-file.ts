// Copies a file to a wider audience after approval on a card. Only the exact bytes on the card are shared.

import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { isWider, privateOwner, type Scope, TEAM_SCOPE } from '../../core/chat/audience.ts';
import type { Sender } from '../../core/chat/events.ts';
import type { Client } from '../../core/clients/client.ts';
import { mayDecide, roleIn, teamPlaces } from '../../core/clients/roles.ts';
import {
  closeProposal,
  type Proposal,
  type ProposalKind,
  pendingProposals,
  propose,
} from '../../core/decisions/proposals.ts';
import { approvalMessages } from '../../core/messages/approvals.ts';
import { cardCopies, enqueueMessage, placeOf, withdraw } from '../../core/store/outbox.ts';
import { defineTool, type ToolContext, type ToolResult } from '../../core/tools/tool.ts';
import { UserError } from '../../core/util/errors.ts';
import { tryFileOperation } from '../../core/util/files.ts';
import { type Address, sha256 } from '../../core/util/ids.ts';
import { redact } from '../../core/util/secrets.ts';
import { clip, escapeInvisible, escapeMarkdown, fenced } from '../../core/util/text.ts';
import { fileMessages } from './messages.ts';
import { requireFile } from './text-file.ts';
import { isTooLargeToKeep, MAX_VERSION_MB } from './versions.ts';
import { atPath, type Location, resolveWorkspacePath, SHARED_SCOPE } from './workspace.ts';
import { saveFile } from './workspace-changes.ts';

const MAX_INLINE_CHARS = 2400;

/** The team folder that receives what a shell command wrote to shared/, until someone shares it. */
export const TO_SHARE = 'to-share';

interface ShareRequest {
  /** The conversation in which sharing was asked for. */
  origin: Scope & { channel: Address; thread: string | null };
  /** The source path, as written in that conversation. */
  from: string;
  /** By default a private file keeps its path, and a team file goes to the same path in shared/. */
  to?: string;
  requester: Address;
}

/** Stored as a proposal's payload: do not rename its fields. */
interface Share extends ShareRequest {
  /** Identifies the bytes on the card, the destination's audience, and the bytes that would be replaced. */
  digest: string;
}

const messagesOf = (client: Client) => fileMessages[client.settings.language].share;

function readShareable(client: Client, { real }: Location): Buffer {
  requireFile(fs.statSync(real));
  if (isTooLargeToKeep(real)) throw new UserError(messagesOf(client).tooLarge(MAX_VERSION_MB));
  return fs.readFileSync(real);
}

function planShare(client: Client, { origin, from, to }: ShareRequest) {
  const source = resolveWorkspacePath(from, { client, scope: origin });
  const bytes = readShareable(client, source);
  const inShared = `shared/${source.relative.replace(new RegExp(`^${TO_SHARE}/`), '')}`;
  const defaultTarget = privateOwner(source.audience) && !origin.clientFacing ? source.relative : inShared;
  const target = resolveWorkspacePath(to ?? defaultTarget, {
    client,
    scope: origin.clientFacing ? SHARED_SCOPE : TEAM_SCOPE,
  });
  if (!isWider(target.audience, source.audience)) throw new UserError(messagesOf(client).notWider);
  const replaced = fs.existsSync(target.real) && sha256(readShareable(client, target));
  const text = isUtf8(bytes) && !bytes.includes(0) ? bytes.toString('utf8', 0, 4 * MAX_INLINE_CHARS + 4) : undefined;
  const shown = text && escapeInvisible(redact(text));
  const fits = shown !== undefined && shown.length <= MAX_INLINE_CHARS;
  return { source, target, bytes, replaced, shown, fits, digest: `${sha256(bytes)} ${target.audience} ${replaced}` };
}

const pendingShareFor = (client: Client, { origin, from }: ShareRequest): Proposal | undefined =>
  pendingProposals(client).find(
    ({ kind, audience, payload }) =>
      kind === 'share' && audience === origin.audience && (payload as Share).from === from,
  );

/** Posts a share card: to the owner of a DM, or else (and once the owner has agreed) to the approvers. */
export function offerToShare(client: Client, request: ShareRequest, ownerAgreed = false): void {
  const messages = messagesOf(client);
  const { source, target, bytes, replaced, shown, fits, digest } = planShare(client, request);
  const { channel, thread, audience, clientFacing } = request.origin;
  const share: Share = { ...request, origin: { channel, thread, audience, clientFacing }, from: source.name, digest };
  const owner = ownerAgreed ? undefined : privateOwner(audience);
  const places = owner ? [placeOf(share.origin)] : teamPlaces(client, ownerAgreed ? undefined : share.origin);
  const readers = target.audience === 'team' ? 'team' : 'shared';
  const lines = [
    shown && fenced(clip(shown, MAX_INLINE_CHARS)),
    !fits && messages.attached,
    owner && privateOwner(source.audience) && messages.stillPrivate,
    messages.copiedTo[readers](escapeMarkdown(target.name)),
    replaced && messages.replaces,
  ];
  client.commit(() => {
    const earlier = pendingShareFor(client, share);
    if (earlier) {
      const copies = cardCopies(client, earlier.id);
      closeProposal(client, earlier, 'cancelled');
      for (const { key } of copies) withdraw(client, key);
    }
    const name = path.posix.basename(source.name);
    const file = fits ? undefined : { name, base64: bytes.toString('base64') };
    for (const place of file ? places : [])
      enqueueMessage(client, place, { text: messages.attachment(escapeMarkdown(name)), file });
    const card = {
      kind: 'share',
      payload: { ...share, labels: [clientFacing ? messages.guestButton : messages.button[readers], messages.decline] },
      audience: ownerAgreed ? 'team' : audience,
      decider: owner ?? 'approver',
      title: messages.title(escapeMarkdown(source.name)),
      body: lines.filter(Boolean).join('\n\n'),
    } as const;
    propose(client, card, places);
  });
}

/** Offers to share a file that the agent has just written. Does nothing if the file cannot be offered. */
export function autoOfferShare({ client, conversation, requester }: ToolContext, from: string): void {
  const request = { origin: conversation, from, requester: requester.id };
  tryFileOperation(() => {
    // Avoids attaching a long file again after each edit. Pressing the outdated card posts a fresh one.
    if (pendingShareFor(client, request) && !planShare(client, request).fits) return;
    offerToShare(client, request);
  });
}

/** The result of a tool that wrote a file. In a DM, the person also gets the button that shares it. */
export function withShareOffer(context: ToolContext, at: Location, text: string): ToolResult {
  if (!privateOwner(at.audience)) return { text };
  if (context.conversation.brief) return { text: `${text} Only this person can read it.` };
  return {
    text: `${text} Only this person can read it, until they press the Share button that they get with it.`,
    commit: () => autoOfferShare(context, at.name),
  };
}

/** Why this person may not decide a share card, beyond the rules for every proposal. */
function whyNotAllowed(client: Client, { decider, payload }: Proposal<Share>, by: Sender): string | undefined {
  const { origin, requester } = payload;
  const { notOwnRequest, notYours } = approvalMessages[client.settings.language];
  if (decider === 'approver')
    return client.settings.approvals.separate_approver && by.id === requester ? notOwnRequest : undefined;
  if (decider !== by.id) return messagesOf(client).ownerOnly;
  const role = roleIn(client, by.id);
  return !role || (role === 'guest' && !origin.clientFacing) ? notYours : undefined;
}

function acceptShare(client: Client, proposal: Proposal<Share>, by: Sender): undefined {
  const messages = messagesOf(client);
  const share = proposal.payload;
  const close = (state: 'approved' | 'cancelled', body: string) => closeProposal(client, proposal, state, { by, body });
  const found = tryFileOperation(() => planShare(client, share));
  if (found?.digest !== share.digest) {
    close('cancelled', messages.changed);
    // Newer private text is shown to its owner first, even if this card was with the approvers.
    if (found) offerToShare(client, share);
    return;
  }
  // Text from the team's side reaches the client only through an approver.
  const approves = mayDecide(client, by.id) && !client.settings.approvals.separate_approver;
  if (found.target.audience === 'shared' && !share.origin.clientFacing && proposal.decider === by.id && !approves) {
    close('approved', messages.forwarded);
    offerToShare(client, share, true);
    return;
  }
  saveFile({ client, scope: share.origin, approved: true }, found.target, found.bytes);
  const done = messages.shared(escapeMarkdown(found.target.name));
  close('approved', found.fits ? `${fenced(found.shown ?? '')}\n\n${done}` : done);
}

export const shareProposal: ProposalKind<Share & { labels: [string, string] }> = {
  name: 'share',
  labels: (_, { labels: [accept, decline] }) => ({ accept, decline }),
  refuseAccept: whyNotAllowed,
  accept: acceptShare,
};

export const shareFileTool = defineTool({
  name: 'share_file',
  description:
    "Share, publish or copy a workspace file to more people: a DM's private file to the team, or a team file to the client's shared/ folder. It posts a card that shows the file.",
  input: z.object({ path: z.string(), to: z.string().optional().describe('the new path, such as shared/report.pdf') }),
  policy: 'auto',
  effect: 'repeatable',
  deferred: true,
  needsPerson: true,
  run: ({ path: from, to }, context) =>
    atPath(from, context, () => {
      const { client, conversation, requester } = context;
      const request = { origin: conversation, from, to, requester: requester.id };
      const { target } = planShare(client, request);
      return {
        text: `Not shared yet. A card is posted, and the file is copied to ${target.name} when a person presses it. Do not wait.`,
        commit: () => void tryFileOperation(() => offerToShare(client, request)),
      };
    }),
});
