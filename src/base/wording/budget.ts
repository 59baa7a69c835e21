import { wording } from './language.ts';

interface Cap {
  key: 'daily_usd' | 'monthly_usd';
  usd: number;
}

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

const daily = ({ key }: Cap) => key === 'daily_usd';
const kind = (cap: Cap) => (daily(cap) ? 'daily' : 'monthly');
const until = (cap: Cap) => (daily(cap) ? 'tomorrow' : 'next month');
const kindZh = (cap: Cap) => (daily(cap) ? '今日' : '本月');
const untilZh = (cap: Cap) => (daily(cap) ? '明天' : '下个月');

export const budgetWording = wording(
  {
    clientSpent: (client: string, cap: Cap) =>
      `${client}'s ${kind(cap)} budget of ${dollars(cap.usd)} is spent. I will do no more for this client until ${until(cap)}, or until \`${cap.key}\` is raised in its client.yaml.`,
    sharedSpent: (client: string, cap: Cap) =>
      `This install's ${kind(cap)} budget is spent. I will do no more for ${client} until ${until(cap)}, or until an operator raises \`${cap.key}\` in steward.yaml.`,
    installSpent: (cap: Cap) =>
      `This install's ${kind(cap)} budget of ${dollars(cap.usd)} is spent. All clients stop until ${until(cap)}, or until \`${cap.key}\` is raised in steward.yaml.`,
    paused: 'I cannot work on this now: the spending cap is reached. Ask again once it resets or is raised.',
    heading: (client: string) => `**Usage: ${client}**`,
    conversation: 'This conversation',
    today: 'Today',
    month: 'This month',
    ofCap: (usd: number) => ` of ${dollars(usd)}`,
    line: (calls: number, input: string, output: string, cached: number) =>
      `${calls} ${calls === 1 ? 'call' : 'calls'}, ${input} tokens in (${cached}% cache hits), ${output} out`,
  },
  {
    clientSpent: (client, cap) =>
      `${client} ${kindZh(cap)}的预算 ${dollars(cap.usd)} 已用完。该客户的工作暂停到${untilZh(cap)}，或在其 client.yaml 中调高 \`${cap.key}\`。`,
    sharedSpent: (client, cap) =>
      `${kindZh(cap)}的总预算已用完。${client} 的工作暂停到${untilZh(cap)}，或请管理员在 steward.yaml 中调高 \`${cap.key}\`。`,
    installSpent: (cap) =>
      `${kindZh(cap)}的总预算 ${dollars(cap.usd)} 已用完。所有客户暂停到${untilZh(cap)}，或在 steward.yaml 中调高 \`${cap.key}\`。`,
    paused: '已达到费用上限，暂时无法处理。请在额度恢复或调高后再问一次。',
    heading: (client) => `**用量：${client}**`,
    conversation: '本次对话',
    today: '今天',
    month: '本月',
    ofCap: (usd) => `（上限 ${dollars(usd)}）`,
    line: (calls, input, output, cached) =>
      `调用 ${calls} 次，输入 ${input} token（缓存命中 ${cached}%），输出 ${output}`,
  },
);
