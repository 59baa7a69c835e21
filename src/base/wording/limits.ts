import { wording } from './language.ts';

export const limitWording = wording(
  {
    tooLong: (most: number) =>
      `That was not read: it is longer than ${most.toLocaleString('en')} characters. Send it as a file.`,
    tooManyWaiting: (most: number) =>
      `${most.toLocaleString('en')} of your messages are waiting, so I am not taking more. Send the rest again once I have answered.`,
    tooManyCommands: (most: number) =>
      `That is more than ${most} commands in a minute, so I am not taking more. Send the rest again in a minute.`,
    barred: 'the bot is blocked in its chat, or was removed from it.',
  },
  {
    tooLong: (most) => `内容超过 ${most} 个字符，没有读取。请改用文件发送。`,
    tooManyWaiting: (most) => `你已有 ${most} 条消息在排队，暂不接收更多。请等我答复后再重新发送其余的。`,
    tooManyCommands: (most) => `一分钟内的命令超过 ${most} 条，暂不接收更多。请一分钟后重新发送其余的。`,
    barred: '机器人在目标聊天中已被屏蔽或移出。',
  },
);
