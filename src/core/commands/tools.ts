import { toolMessages } from '../messages/tools.ts';
import { policyOf } from '../tools/toolbox.ts';
import { escapeMarkdown } from '../util/text.ts';
import type { Command } from './command.ts';

export const toolsCommand: Command = {
  name: 'tools',
  description: { en: 'List the tools, their policy and what any of them lacks', zh: '列出工具、权限和缺少的条件' },
  async run({ client, toolbox, scope }) {
    const messages = toolMessages[client.settings.language];
    const tools = (await toolbox.all(client)).map((tool) => ({
      name: tool.name,
      policy: policyOf(client, scope, tool),
      needs: tool.needs?.(client),
    }));
    const groups = (['auto', 'ask', 'forbid'] as const).flatMap((policy) => {
      const names = tools
        .filter((tool) => tool.policy === policy && (policy === 'forbid' || !tool.needs))
        .map(({ name }) => `\`${name}\``);
      return names.length ? [`**${messages.policy[policy]}:** ${names.join(', ')}`] : [];
    });
    const lacking = tools
      .filter(({ needs, policy }) => needs && policy !== 'forbid')
      .map(({ name, needs }) => `- \`${name}\`: ${escapeMarkdown(needs ?? '')}`);
    const notes = (await toolbox.findings(client)).map(
      ({ subject, detail, fix }) => `- ${escapeMarkdown(`${subject}: ${detail} ${fix ?? ''}`)}`,
    );
    const section = (title: string, lines: string[]) => (lines.length ? [`${title}\n${lines.join('\n')}`] : []);
    return [
      messages.heading(escapeMarkdown(client.settings.name)),
      ...groups,
      ...section(messages.unavailable, lacking),
      ...section(messages.notes, notes),
    ].join('\n\n');
  },
};
