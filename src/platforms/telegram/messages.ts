import { defineMessages } from '../../core/messages/language.ts';

export const telegramMessages = defineMessages(
  {
    replyHere: 'Reply to this message with your answer.',
    couldNotAsk: 'That did not go through. Please press the button again.',
    emptyFile: (name: string) => `(${name} is empty)`,
    whereToGet: 'Telegram: send /newbot to @BotFather to get a token.',
    expectedExport: "Telegram Desktop's result.json. Export with the format set to JSON",
    fixes: {
      token: "Correct TELEGRAM_BOT_TOKEN in the home's .env, or run `steward init`.",
      startBot: (operator: string) =>
        `As ${operator}, open the bot in Telegram and press Start, or unblock it: a bot cannot write first. Check that id too.`,
    },
  },
  {
    replyHere: '请直接回复这条消息。',
    couldNotAsk: '刚才没有成功，请再按一次。',
    emptyFile: (name: string) => `（${name} 是空文件）`,
    whereToGet: 'Telegram：向 @BotFather 发送 /newbot 获取令牌。',
    expectedExport: 'Telegram Desktop 的 result.json（导出时格式请选 JSON）',
    fixes: {
      token: '请更正主目录 .env 中的 TELEGRAM_BOT_TOKEN，或运行 `steward init`。',
      startBot: (operator) =>
        `请用 ${operator} 这个账号在 Telegram 里打开机器人并点击“开始”，或解除屏蔽：机器人不能主动发起对话。也请核对这个 ID。`,
    },
  },
);
