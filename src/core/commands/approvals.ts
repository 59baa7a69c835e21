import { scheduleMessages } from '../../features/schedules/messages.ts';
import { getSchedule } from '../../features/schedules/schedules.ts';
import { visibleAudiences } from '../chat/audience.ts';
import { action } from '../chat/button-action.ts';
import type { Sender } from '../chat/events.ts';
import type { Client } from '../clients/client.ts';
import { dmOf, mayDecide } from '../clients/roles.ts';
import {
  type Approval,
  argumentsOf,
  describeGrant,
  isOwners,
  person,
  sendCard,
  shortId,
} from '../decisions/approval-card.ts';
import { type Decision, decide, pendingApprovals } from '../decisions/approvals.ts';
import { allGrants, type Grant, revokeGrant } from '../decisions/grants.ts';
import { type Proposal, pendingProposals, showProposal } from '../decisions/proposals.ts';
import { approvalMessages } from '../messages/approvals.ts';
import { getConversation } from '../store/conversations.ts';
import { UserError } from '../util/errors.ts';
import { clip, escapeMarkdown, firstWord } from '../util/text.ts';
import type { Command, CommandContext, Handler, PressContext, Reply } from './command.ts';
import { decideProposal } from './proposals.ts';

const MAX_REVOKE_BUTTONS = 5;

const messagesOf = (client: Client) => approvalMessages[client.settings.language];

/** What arose in someone's DM is listed only there, and where those who decide ask. */
function listable({ client, event, scope }: CommandContext): (Approval | Proposal)[] {
  // One that is a single person's to decide may show what only they can read.
  const proposed = pendingProposals(client).filter(
    ({ kind, decider, audience }) => (kind !== 'forget' && !decider.includes(':')) || audience === scope.audience,
  );
  const asked = pendingApprovals(client).filter(
    (one) => !isOwners(one) || getConversation(client, one.conversation).audience === scope.audience,
  );
  const all = [...asked, ...proposed];
  const decidesHere = event.direct || event.place.channel === client.settings.review_channel;
  if (decidesHere && mayDecide(client, event.sender.id)) return all;
  const audiences = visibleAudiences({ ...scope, clientFacing: false });
  return all.filter((one) =>
    audiences.includes('kind' in one ? one.audience : getConversation(client, one.conversation).audience),
  );
}

function byId<Row extends { id: string }>(client: Client, rows: Row[], id: string): Row {
  const matching = id.length < 4 ? [] : rows.filter((row) => row.id.startsWith(id));
  if (matching[0] && matching.length === 1) return matching[0];
  throw new UserError(
    id && matching.length === 0 ? messagesOf(client).noSuch(escapeMarkdown(id)) : messagesOf(client).which,
  );
}

function revoke(client: Client, id: string, by: Sender): Reply {
  if (!mayDecide(client, by.id)) return messagesOf(client).notYours;
  const grant = byId(client, allGrants(client), id);
  revokeGrant(client, grant, by);
  return messagesOf(client).revoked(grant.tool);
}

/** The name of a schedule that was set up in a DM is shown only there. */
function scheduleOf({ client, scope }: CommandContext, { run }: Grant): string[] {
  const schedule = getSchedule(client, run);
  if (!schedule) return [];
  const { name, origin } = schedule.plan;
  const label = scheduleMessages[client.settings.language].grantedTo(shortId(run));
  return [visibleAudiences(scope).includes(origin.audience) ? `${label} ${escapeMarkdown(name)}` : label];
}

function list(context: CommandContext): Reply {
  const { client } = context;
  const words = messagesOf(client);
  const [waiting, grants] = [listable(context), allGrants(client)];
  const calls = waiting.map((one) => {
    if ('kind' in one) return `- \`${shortId(one.id)}\` ${one.title}`;
    const askers = one.requesters.map(person).join(', ');
    return `- \`${shortId(one.id)}\` \`${one.tool}\` ${escapeMarkdown(clip(argumentsOf(one), 160))} · ${askers}`;
  });
  const allowed = grants.map((grant) => {
    const { id, tool, target, audience, by } = grant;
    const readable = visibleAudiences({ ...context.scope, clientFacing: false }).includes(audience);
    const covered = readable ? describeGrant(client, tool, target) : `\`${tool}\``;
    return [`- \`${shortId(id)}\` ${covered}`, person(by), ...scheduleOf(context, grant)].join(' · ');
  });
  const blocks = [
    ...(calls.length
      ? [words.waitingHeading(escapeMarkdown(client.settings.name)), calls.join('\n'), words.howToDecide]
      : [words.noneWaiting]),
    ...(allowed.length ? [words.grantsHeading, allowed.join('\n')] : []),
  ];
  const nameOf = ({ id, tool }: Grant) =>
    grants.some((other) => other.tool === tool && other.id !== id) ? `${tool} ${shortId(id)}` : tool;
  const buttons = grants.slice(0, MAX_REVOKE_BUTTONS).map((grant) => ({
    label: words.revoke(nameOf(grant)),
    action: action('revoke', client, grant.id),
  }));
  return { text: blocks.join('\n\n'), buttons };
}

export const approvalsCommand: Command = {
  name: 'approvals',
  usage: { '': '[ID]', list: '', show: 'ID', revoke: 'ID' },
  description: { en: 'List what waits for approval, and what is allowed', zh: '列出等待审批和已允许的事项' },
  run(context) {
    const { client, event, scope } = context;
    const [verb, id] = firstWord(event.args);
    if (verb === 'revoke') return revoke(client, id, event.sender);
    if (verb === '' || verb === 'list') return list(context);
    const approval = byId(client, listable(context), verb === 'show' ? id : verb);
    const places = [scope.clientFacing ? dmOf(client, event.sender.id) : event.place];
    if ('kind' in approval) showProposal(client, approval, places);
    else sendCard(client, approval, places);
    return undefined;
  },
};

const decideById =
  (verdict: Decision['verdict']): Handler<CommandContext> =>
  (context) => {
    const { client, event } = context;
    const [id, reason] = firstWord(event.args);
    const approval = byId(client, [...pendingApprovals(client), ...pendingProposals(client)], id);
    if ('kind' in approval)
      return decideProposal(context, approval.id, verdict === 'approve', event.sender) ?? messagesOf(client).done;
    const decision = { verdict, by: event.sender, reason: (verdict === 'reject' && reason) || undefined };
    return decide(client, approval.id, decision) ?? messagesOf(client).done;
  };

export const approveCommand: Command = {
  name: 'approve',
  usage: { '': 'ID' },
  description: { en: 'Approve a waiting call by its id', zh: '按编号批准' },
  run: decideById('approve'),
};

export const rejectCommand: Command = {
  name: 'reject',
  usage: { '': 'ID [WHY…]' },
  description: { en: 'Reject a waiting call by its id, with a reason if you like', zh: '按编号拒绝，可附理由' },
  run: decideById('reject'),
};

export const pressDecision =
  (verdict: Decision['verdict']): Handler<PressContext> =>
  ({ client, event, subject }) =>
    decide(client, subject, { verdict, by: event.sender, reason: event.input?.trim() || undefined });

export const pressRevoke: Handler<PressContext> = ({ client, event, subject }) => revoke(client, subject, event.sender);
