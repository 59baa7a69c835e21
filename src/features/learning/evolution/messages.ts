import { defineMessages, dollars } from '../../../core/messages/language.ts';

export const evolutionMessages = defineMessages(
  {
    tooFew: (name: string, found: number, least: number) =>
      `Evolving ${name} takes cases for at least ${least} different requests, so that some can be held out. It has ${found}, and those from DMs do not count. \`!skills cases ${name}\` lists them.`,
    noBudget: '`trials.evolve_usd` is 0, so nothing can be evolved.',
    waiting: (name: string, id: string) =>
      `A candidate for ${name} is waiting. Decide it first: \`!skills show ${id}\`.`,
    already: (name: string) => `${name} is being evolved already. \`!skills evolve ${name} stop\` stops that.`,
    notRunning: 'No such evolution is running.',
    usage: 'Name one live skill: `!skills evolve NAME`, or `!skills evolve NAME stop`.',
    stop: 'Stop',
    plan: (name: string, training: number, heldOut: number, usd: number) =>
      `**Evolving ${name}** on ${training} training cases, with ${heldOut} held out, within ${dollars(usd)}.`,
    progress: (tried: number, kept: number, usd: number) =>
      `Variants tried: ${tried}. Best on some case: ${kept}. Spent: ${dollars(usd)}.`,
    scoring: 'Scoring the best one on the held-out cases.',
    score: (won: number, tied: number, lost: number) => `${won} won, ${tied} tied, ${lost} lost`,
    staged: (name: string, id: string, score: string) =>
      `**A variant of ${name} is staged.** Against the live version on the held-out cases: ${score}. \`!skills show ${id}\` shows its card.`,
    notStaged: (name: string, why: string) => `**Nothing is staged for ${name}.** ${why}`,
    noneBetter: 'No variant did better than the live version on the training cases.',
    overfits: (training: string, heldOut: string) =>
      `The best variant only fits the training cases (${training}). It does not beat the live version on the held-out ones (${heldOut}).`,
    regresses: 'The best variant loses a held-out regression case.',
    unfinished: (why: string) => `It could not be finished: ${why}.`,
    cutShort: (why: string) => `The search ended early: ${why}.`,
    liveChanged: 'The live version changed meanwhile.',
    stopped: 'It was stopped.',
    internal: 'Something went wrong, and the log says what.',
    causes: 'What it set out to fix:',
    spent: (tried: number, usd: number) => `Variants tried: ${tried}. Spent: ${dollars(usd)}.`,
    lineage: (tried: number, usd: number) => `**Evolved**, from ${tried} variant(s) tried for ${dollars(usd)}.`,
    descent: (steps: string) => `Lineage, with each step's training result against the live version: ${steps}.`,
    heldOut: (score: string) => `On held-out cases, which the search never saw: ${score}.`,
    stillFails: (count: number) => `It still fails a check in ${count} training case(s).`,
    failures: (list: string) => `Variants that failed: ${list}.`,
    failure: {
      unusable: 'no usable text',
      repeat: 'already tried or rejected',
      gates: 'failed a gate or the size limit',
      permissions: 'added a permission',
      purpose: 'changed its purpose or dropped a safeguard',
      leak: "held a client's details",
      worse: 'no better than its parent',
      regression: 'lost a regression case',
    },
    scheduleInput: (skill: string, usd: number) =>
      `**Is the input stable?** Each run evolves ${skill} on its cases, within $${usd}. It can only stage a candidate, and is silent otherwise.`,
    teamOnly:
      "Evolution reports to the team, so it cannot be scheduled from or to a place that the client's people read.",
  },
  {
    tooFew: (name, found, least) =>
      `进化 ${name} 至少需要 ${least} 个不同请求的用例，才能留出一部分做检验。目前只有 ${found} 个（私聊中的用例不计）。\`!skills cases ${name}\` 可以列出用例。`,
    noBudget: '`trials.evolve_usd` 为 0，无法进化。',
    waiting: (name, id) => `${name} 已有候选在等待审核，请先处理：\`!skills show ${id}\`。`,
    already: (name) => `${name} 正在进化中。\`!skills evolve ${name} stop\` 可以停止。`,
    notRunning: '没有这项正在进行的进化。',
    usage: '请指定一个现行技能：`!skills evolve 名称`，或 `!skills evolve 名称 stop`。',
    stop: '停止',
    plan: (name, training, heldOut, usd) =>
      `**正在进化 ${name}**：训练用例 ${training} 个，留出用例 ${heldOut} 个，预算 ${dollars(usd)}。`,
    progress: (tried, kept, usd) => `已尝试 ${tried} 个变体，其中 ${kept} 个在某个用例上最优。已花费 ${dollars(usd)}。`,
    scoring: '正在用留出用例检验最优的变体。',
    score: (won, tied, lost) => `${won} 胜 ${tied} 平 ${lost} 负`,
    staged: (name, id, score) =>
      `**${name} 的一个变体已提交审核。** 在留出用例上对比现行版本：${score}。\`!skills show ${id}\` 可以查看卡片。`,
    notStaged: (name, why) => `**${name} 没有产生候选。** ${why}`,
    noneBetter: '没有变体在训练用例上胜过现行版本。',
    overfits: (training, heldOut) =>
      `最优的变体只适合训练用例（${training}），在留出用例上没有胜过现行版本（${heldOut}）。`,
    regresses: '最优的变体输掉了一个留出的回归用例。',
    unfinished: (why) => `未能完成：${why}。`,
    cutShort: (why) => `搜索提前结束：${why}。`,
    liveChanged: '现行版本在此期间发生了变化。',
    stopped: '已被停止。',
    internal: '出了问题，详情见日志。',
    causes: '它想解决的问题：',
    spent: (tried, usd) => `共尝试 ${tried} 个变体，花费 ${dollars(usd)}。`,
    lineage: (tried, usd) => `**由进化得到**：共尝试 ${tried} 个变体，花费 ${dollars(usd)}。`,
    descent: (steps) => `演变过程（括号内是每一步在训练用例上对比现行版本的结果）：${steps}。`,
    heldOut: (score) => `在搜索从未见过的留出用例上：${score}。`,
    stillFails: (count) => `仍有 ${count} 个训练用例未通过检查。`,
    failures: (list) => `失败的变体：${list}。`,
    failure: {
      unusable: '没有可用的文本',
      repeat: '已尝试过或已被拒绝',
      gates: '未通过门槛或超出长度限制',
      permissions: '增加了权限',
      purpose: '改变了用途或去掉了保护措施',
      leak: '含有客户信息',
      worse: '不比上一代更好',
      regression: '输掉了回归用例',
    },
    scheduleInput: (skill, usd) =>
      `**输入稳定吗？** 每次用现有用例进化 ${skill}，预算 $${usd}。它只能提交候选，没有候选时不发消息。`,
    teamOnly: '进化的结果只向团队汇报，不能在客户方人员可见的地方创建，也不能发到那里。',
  },
);
