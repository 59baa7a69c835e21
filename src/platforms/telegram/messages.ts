import { defineMessages } from '../../core/messages/language.ts';

export const telegramMessages = defineMessages(
  {
    replyHere: 'Reply to this message with your answer.',
    couldNotAsk: 'That did not go through. Please press the button again.',
    emptyFile: (name: string) => `(${name} is empty)`,
  },
  {
    replyHere: '请直接回复这条消息。',
    couldNotAsk: '刚才没有成功，请再按一次。',
    emptyFile: (name: string) => `（${name} 是空文件）`,
  },
);
