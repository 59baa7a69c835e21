import { defineMessages } from '../../core/messages/language.ts';

export const slackMessages = defineMessages(
  {
    submit: 'Send',
    cancel: 'Cancel',
    tryAgain: 'That did not go through, and nothing was changed. Please try again.',
  },
  {
    submit: '发送',
    cancel: '取消',
    tryAgain: '这次操作没有成功，也没有做任何更改。请再试一次。',
  },
);
