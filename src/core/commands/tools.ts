import { eq } from 'drizzle-orm';
import { questionInput, questionTopic } from '../../features/chat/tools.ts';
import { mayDecide, roleInChannel } from '../clients/roles.ts';
import { toolMessages } from '../messages/tools.ts';
import { calls } from '../store/client-schema.ts';
import { addTurnItem, getConversation } from '../store/conversations.ts';
import { addHistory } from '../store/history.ts';
import { reviseCard } from '../store/outbox.ts';
import { openRun } from '../store/runs.ts';
import { firstTime } from '../store/state.ts';
import { policyOf } from '../tools/toolbox.ts';
import { escapeMarkdown } from '../util/text.ts';
import type { Command, Handler, PressContext } from './command.ts';

export const toolsCommand: Command = {
  name: 'tools',
  description: { en: 'List the tools, their policy and what any of them lacks', zh: '列出工具、权限和缺少的条件' },
  async run({ client, toolbox, scope }) {
    const words = toolMessages[client.settings.language];
    const tools = (await toolbox.all(client)).map((tool) => ({
      name: tool.name,
      policy: policyOf(client, scope, tool),
      needs: tool.needs?.(client),
    }));
    const groups = (['auto', 'ask', 'forbid'] as const).flatMap((policy) => {
      const names = tools
        .filter((tool) => tool.policy === policy && (policy === 'forbid' || !tool.needs))
        .map(({ name }) => `\`${name}\``);
      return names.length ? [`**${words.policy[policy]}:** ${names.join(', ')}`] : [];
    });
    const lacking = tools
      .filter(({ needs, policy }) => needs && policy !== 'forbid')
      .map(({ name, needs }) => `- \`${name}\`: ${escapeMarkdown(needs ?? '')}`);
    const notes = (await toolbox.findings(client)).map(
      ({ subject, detail, fix }) => `- ${escapeMarkdown(`${subject}: ${detail} ${fix ?? ''}`)}`,
    );
    const section = (title: string, lines: string[]) => (lines.length ? [`${title}\n${lines.join('\n')}`] : []);
    return [
      words.heading(escapeMarkdown(client.settings.name)),
      ...groups,
      ...section(words.unavailable, lacking),
      ...section(words.notes, notes),
    ].join('\n\n');
  },
};

/** A press on one of the agent's questions, whose subject is `call:option`. */
export const pressChoice: Handler<PressContext> = ({ client, event, subject }) => {
  const words = toolMessages[client.settings.language];
  const { sender, input } = event;
  const [id, option] = subject.split(':');
  const call = client.db
    .select()
    .from(calls)
    .where(eq(calls.id, Number(id) || 0))
    .get();
  const asked = call?.state === 'waiting' ? questionInput.safeParse(call.input).data : undefined;
  const answer = option ? asked?.options[Number(option)] : input?.trim();
  if (!call || !asked || !answer) return words.questionClosed;
  const theirs = openRun(client, call.conversation)?.requesters.some((one) => one.id === sender.id);
  if (!(theirs && roleInChannel(client, sender)) && !mayDecide(client, sender.id)) return words.notYourQuestion;
  if (!firstTime(client, questionTopic(call.id))) return words.questionClosed;
  reviseCard(
    client,
    questionTopic(call.id),
    { text: `${asked.question}\n\n${words.chose(escapeMarkdown(sender.name), escapeMarkdown(answer))}` },
    'final',
  );
  const said = {
    kind: 'asked',
    speaker: sender.name,
    person: sender.id,
    text: `${asked.question}\n${answer}`,
  } as const;
  addHistory(client, getConversation(client, call.conversation), said);
  addTurnItem(client, call.conversation, {
    kind: 'outcome',
    call: call.id,
    text: `${sender.name} answered: ${answer}`,
    untrusted: false,
  });
  return undefined;
};
