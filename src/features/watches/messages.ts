import { defineMessages } from '../../core/messages/language.ts';

export const watchMessages = defineMessages(
  {
    input: (url: string) => `**Is the input stable?** It is whatever changed at ${url}, which is outside text.`,
    noText: 'The page has no text to watch. It may need JavaScript.',
    tooDeep: 'The page is too deeply nested to read.',
    badFeed: 'The feed is not well formed.',
    longFeed: (most: number) => `The feed has more than ${most} entries.`,
    noLongerFeed: 'The address gave a feed before, and now gives something else.',
  },
  {
    input: (url) => `**输入稳定吗？** 输入是 ${url} 的变化，属于外部内容。`,
    noText: '页面没有可监测的文字，可能需要 JavaScript 才能显示。',
    tooDeep: '页面嵌套过深，无法读取。',
    badFeed: '订阅源的格式有误。',
    longFeed: (most) => `订阅源的条目超过了 ${most} 条。`,
    noLongerFeed: '该地址之前是订阅源，现在返回的却是其他内容。',
  },
);
