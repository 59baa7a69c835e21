import { defineMessages } from './language.ts';

export const toolMessages = defineMessages(
  {
    subtasks: (done: number, all: number) => `Subtasks: ${done} of ${all} done`,
    somethingElse: 'Something else…',
    chose: (person: string, answer: string) => `${person}: **${answer}**`,
    questionClosed: 'This question is closed.',
    notYourQuestion: 'This question is for the person who asked for the work.',
    heading: (client: string) => `**Tools: ${client}**`,
    policy: { auto: 'Run at once', ask: 'Ask first', forbid: 'Forbidden' },
    unavailable: '**Not available**',
    notes: '**Notes**',
  },
  {
    subtasks: (done, all) => `子任务：已完成 ${done} / ${all}`,
    somethingElse: '其他…',
    chose: (person, answer) => `${person}：**${answer}**`,
    questionClosed: '这个问题已经结束。',
    notYourQuestion: '这个问题需要由提出任务的人回答。',
    heading: (client) => `**工具：${client}**`,
    policy: { auto: '直接执行', ask: '先审批', forbid: '已禁用' },
    unavailable: '**暂不可用**',
    notes: '**说明**',
  },
);
