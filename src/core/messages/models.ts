import { defineMessages } from './language.ts';

export const modelMessages = defineMessages(
  {
    current: (model: string) => `This conversation uses **${model}**.`,
    roles: { main: 'Main', helper: 'Helper', judge: 'Judge', fallback: 'Fallback', choices: 'Other choices' },
    stoodIn: (fallback: string, wanted: string, time: string) =>
      `${fallback} last answered in place of ${wanted} at ${time}.`,
    howTo: (mark: string) =>
      `\`${mark}model NAME\` switches this conversation, and \`${mark}model default\` goes back.`,
    switched: (model: string) => `This conversation uses **${model}** from its next turn.`,
    unpriced: 'It has no price, so it counts as the dearest model.',
    notOffered: (models: string) => `Choose one of ${models}. Only an operator can choose another.`,
    badName: 'Write the model as one word, such as claude-sonnet-5-6 or deepseek/deepseek-flash.',
    unknownProvider: (name: string, known: string) => `There is no provider ${name}. These are set up: ${known}.`,
    noKey: (variable: string) => `That model needs \`${variable}\`, which is not set.`,
    needsThread: 'Each thread is a conversation of its own. Write `!model NAME` in the one that you want to switch.',
  },
  {
    current: (model) => `这段对话使用 **${model}**。`,
    roles: { main: '主模型', helper: '辅助模型', judge: '评审模型', fallback: '备用模型', choices: '其他可选' },
    stoodIn: (fallback, wanted, time) => `${fallback} 最近一次代替 ${wanted} 回答是在 ${time}。`,
    howTo: (mark) => `用 \`${mark}model 名称\` 切换这段对话的模型，用 \`${mark}model default\` 恢复默认。`,
    switched: (model) => `这段对话从下一轮起使用 **${model}**。`,
    unpriced: '它还没有配置价格，将按最贵的模型计费。',
    notOffered: (models) => `请从这些模型中选择：${models}。其他模型只有管理员可以选。`,
    badName: '模型名称不能有空格，例如 claude-sonnet-5-6 或 deepseek/deepseek-flash。',
    unknownProvider: (name, known) => `没有 ${name} 这个服务商。已配置的有：${known}。`,
    noKey: (variable) => `这个模型需要 \`${variable}\`，但还没有设置。`,
    needsThread: '每个消息列都是独立的对话。请在要切换的消息列里发送 `!model 名称`。',
  },
);
