import { defineMessages } from './language.ts';

export const limitMessages = defineMessages(
  {
    tooLong: (most: number) =>
      `That was not read: it is longer than ${most.toLocaleString('en')} characters. Send it as a file.`,
    tooManyWaiting: (most: number) =>
      `${most.toLocaleString('en')} of your messages are waiting, so I am not taking more. Send the rest again once I have answered.`,
    tooManyCommands: (most: number) =>
      `That is more than ${most} commands in a minute, so I am not taking more. Send the rest again in a minute.`,
    setAside: {
      toSender:
        'I have set this aside, because I crashed or hung twice while working on it. Part of it may have been done. The operators have been told. Try it in a smaller or different form.',
      afresh: 'This conversation starts afresh.',
      why: 'It crashed or hung the bot twice.',
      notice: (client: string, work: string) =>
        `**Work for ${client} crashed or hung the bot twice, and was set aside:** ${work}. Everything else goes on. This is a fault in Steward: please report it, with the log from before the restarts.`,
      command: (name: string, person: string, channel: string) =>
        `the command ${name}, from \`${person}\` in \`${channel}\``,
      press: (person: string, channel: string) => `a button press by \`${person}\` in \`${channel}\``,
      step: (channel: string) => `a run in \`${channel}\``,
      timer: (kind: string) => `the background job \`${kind}\`, which will be tried again in a day`,
      message: (channel: string) => `a message to \`${channel}\``,
    },
  },
  {
    tooLong: (most) => `内容超过 ${most} 个字符，没有读取。请改用文件发送。`,
    tooManyWaiting: (most) => `你已有 ${most} 条消息在排队，暂不接收更多。请等我答复后再重新发送其余的。`,
    tooManyCommands: (most) => `一分钟内的命令超过 ${most} 条，暂不接收更多。请一分钟后重新发送其余的。`,
    setAside: {
      toSender:
        '处理这项请求时我两次崩溃或卡死，因此已将它搁置，其中一部分可能已经完成。已通知管理员。请缩小内容或换一种方式再试。',
      afresh: '这段对话将重新开始。',
      why: '它两次导致机器人崩溃或卡死。',
      notice: (client, work) =>
        `**${client} 的一项工作两次导致机器人崩溃或卡死，已被搁置：** ${work}。其他工作照常进行。这是 Steward 的缺陷，请附上重启前的日志报告问题。`,
      command: (name, person, channel) => `\`${person}\` 在 \`${channel}\` 发出的命令 ${name}`,
      press: (person, channel) => `\`${person}\` 在 \`${channel}\` 按下的按钮`,
      step: (channel) => `\`${channel}\` 中的一次运行`,
      timer: (kind) => `后台任务 \`${kind}\`，一天后会重试`,
      message: (channel) => `发往 \`${channel}\` 的一条消息`,
    },
  },
);
