import { defineMessages } from '../../core/messages/language.ts';

export const learningMessages = defineMessages(
  {
    nothingHere: 'There is no conversation here to learn from. Use `!skills learn` in its thread.',
    learned: {
      staged: (name: string) => `${name} is in staging, and its card is posted.`,
      covered: (name: string) => `That is covered by ${name}, so nothing was staged.`,
      nothing: 'I found no reusable procedure in this conversation.',
      returned: (why: string) => `The draft did not pass its gates: ${why}`,
      unchecked: 'Not checked: the helper model gave no usable answer.',
    },
    curated: {
      clean: 'No conflicts or overlaps were found.',
      heading: '**Skill review**',
      conflict: (a: string, b: string, why: string) => `${a} and ${b} conflict: ${why}`,
      overlap: (a: string, b: string, why: string) => `${a} and ${b} overlap: ${why}`,
      unchecked: (a: string, b: string) => `${a} and ${b} look alike; not checked by the judge.`,
      merge: 'A merge is in staging.',
      stale: (names: string) => `Unused for 30 days: ${names}.`,
    },
  },
  {
    nothingHere: '这里没有可供学习的对话。请在对应的消息列里发送 `!skills learn`。',
    learned: {
      staged: (name) => `${name} 已进入待审，卡片已发出。`,
      covered: (name) => `${name} 已经涵盖了这些内容，没有新增候选。`,
      nothing: '这段对话里没有发现可复用的流程。',
      returned: (why) => `草稿没有通过检查：${why}`,
      unchecked: '未检查：辅助模型没有给出可用的回答。',
    },
    curated: {
      clean: '没有发现冲突或重叠。',
      heading: '**技能巡检**',
      conflict: (a, b, why) => `${a} 与 ${b} 冲突：${why}`,
      overlap: (a, b, why) => `${a} 与 ${b} 重叠：${why}`,
      unchecked: (a, b) => `${a} 与 ${b} 看起来相似，评审模型未检查。`,
      merge: '合并方案已进入待审。',
      stale: (names) => `30 天未使用：${names}。`,
    },
  },
);
