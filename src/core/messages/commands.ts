import { defineMessages } from './language.ts';

export const commandMessages = defineMessages(
  {
    helpIntro: 'Mention me, or write to me directly. These commands cost nothing:',
    unknown: (name: string) => `There is no command ${name}. \`!help\` lists them.`,
    usage: (forms: string) => `Usage: ${forms}`,
    cannotUse: (command: string, written: string) => `\`${command}\` cannot use "${written}".`,
    costByClient: 'Cost by client',
    otherClients: (count: number) => `${count} more`,
    noClient: 'For no client',
    total: 'Total',
    teamOnly: 'That command is for the team.',
    failed: (why: string) => `That did not work: ${why}`,
    seeLog: 'the log has the details.',
    nothingToStop: 'Nothing is running here.',
    fresh: 'This conversation starts afresh. Memory is kept.',
    threadsAreSeparate:
      'Each thread is a conversation of its own. Mention me to start one, or write `!new` in a thread to restart it.',
  },
  {
    helpIntro: '@ 我或私聊我即可。以下命令不产生费用：',
    unknown: (name) => `没有 ${name} 这个命令。\`!help\` 可以列出全部。`,
    usage: (forms) => `用法：${forms}`,
    cannotUse: (command, written) => `\`${command}\` 不接受“${written}”。`,
    costByClient: '各客户的费用',
    otherClients: (count) => `其余 ${count} 个`,
    noClient: '不属于任何客户',
    total: '合计',
    teamOnly: '这个命令仅限团队成员使用。',
    failed: (why) => `没有成功：${why}`,
    seeLog: '详情见日志。',
    nothingToStop: '这里没有正在进行的工作。',
    fresh: '对话已重新开始，记忆仍然保留。',
    threadsAreSeparate: '每个消息列都是独立的对话。@ 我即可开始新对话，或在消息列里发送 `!new` 重新开始。',
  },
);
