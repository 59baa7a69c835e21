import { defineMessages, pluralize } from '../../core/messages/language.ts';

const found = (detail: string, fix: string) => ({ detail, fix });

export const auditMessages = defineMessages(
  {
    questions: {
      separation: 'Are identity, rules, state, history and procedures kept apart?',
      memory: 'Does memory have a threshold?',
      skills: 'Do skills have a way in and out?',
      automation: 'Was automation tried by hand first?',
      visibility: 'Can the team see what the agent did?',
    },
    checked: {
      separation: (count: number) => `Read ${pluralize(count, 'file')}.`,
      memory: (count: number) => `Measured ${pluralize(count, 'file')}.`,
      skills: (count: number) => `Looked at ${pluralize(count, 'skill')}, with candidates.`,
      automation: (count: number) => `Looked at ${pluralize(count, 'schedule')}.`,
      visibility: (count: number) => `Looked at ${pluralize(count, 'run')} of the last 7 days.`,
    },
    answers: { yes: 'Yes.', mostly: 'Mostly.', no: 'No.' },
    levels: { problem: 'Problem', advice: 'Advice' },
    fix: 'Fix: ',
    total: (problems: number, advice: number) =>
      `${pluralize(problems, 'problem')}, and advice on ${pluralize(advice, 'point')}.`,
    weekly: (count: number) => `**Weekly report: ${pluralize(count, 'thing')} to act on**`,
    more: (count: number) => `And ${count} more.`,
    seeAll: '`steward audit` lists everything, with advice.',
    findings: {
      unreadable: (why: string) => found(`It could not be checked: ${why}`, 'Repair it, and run the audit again.'),
      secret: (line: number) =>
        found(
          `Line ${line} holds what looks like a password or key, which goes to the model.`,
          'Move it to a .env file, and replace the key.',
        ),
      soulNamesClient: (names: string) =>
        found(`It names ${names}, and every client's prompt holds it.`, "Move those lines to that client's AGENTS.md."),
      namesAnotherClient: () =>
        found("It names another client, and is used where this client's own people read.", 'Take that name out.'),
      procedure: (line: number) =>
        found(
          `Line ${line} starts numbered steps, which every prompt carries.`,
          'If they are a procedure, make them a skill with `!skills learn`.',
        ),
      state: (line: number) =>
        found(`Line ${line} is a to-do, which will go out of date here.`, "Move it to the client's memory/state.md."),
      history: (count: number) =>
        found(
          `${count} lines read as a dated log.`,
          "Move them to the client's memory/archive/, where recall finds them.",
        ),
      repeated: (ids: string, file: string) =>
        found(`Entries ${ids} repeat ${file}, and the copies can drift apart.`, 'Drop each with `!memory remove ID`.'),
      long: (size: number) =>
        found(
          `Its ${size} characters are in every prompt.`,
          'Keep the rules, and move reference material to a skill or the workspace.',
        ),
      overBudget: (size: number, budget: number, left: number) =>
        found(
          `It holds ${size} characters of ${budget} allowed. Entries that the model is not shown: ${left}.`,
          'Shorten it, or move older entries to archive/.',
        ),
      noThreshold: (budget: number) =>
        found(
          `memory.snapshot_chars is ${budget}, so old facts will hardly ever leave the prompt.`,
          'Lower it. Recall still finds what is archived.',
        ),
      staleFacts: (ids: string) =>
        found(
          `Entries ${ids} are flagged as possibly out of date.`,
          'Check each, then `!memory edit ID TEXT` or `!memory remove ID`.',
        ),
      unreviewed: (count: number) =>
        found(
          `The review of ${pluralize(count, 'conversation')} failed, so their facts are not saved.`,
          'Check the helper model with `steward doctor`, and the caps with `!usage`.',
        ),
      brokenSkill: (why: string) =>
        found(`It cannot be loaded. ${why}`, 'Repair it. `steward skills check DIR` tests it.'),
      waitingSkill: (days: number, command: string, id: string) =>
        found(
          `It has waited ${pluralize(days, 'day')} for a decision.`,
          `Read it with \`${command} show ${id}\`, then promote or reject it.`,
        ),
      idleSkill: (days: number, command: string, name: string) =>
        found(`It has not been used for ${pluralize(days, 'day')}.`, `Run \`${command} archive ${name}\`, or pin it.`),
      noTrials: () => found('Candidates reach their card with no trial.', 'Set trials.automatic to true.'),
      untried: (command: string, id: string) =>
        found(
          'It will run unattended, and neither its task nor a dry run is on record as having worked.',
          `Run \`${command} dry-run ${id}\`.`,
        ),
      approvedUntried: (command: string, id: string) =>
        found(
          'It was approved over a warning that it had not been tried.',
          `Run \`${command} dry-run ${id}\` and read the result. schedules.require_trial prevents this.`,
        ),
      failing: (count: number, command: string, id: string) =>
        found(`Failures in a row: ${count}.`, `See why with \`${command} history ${id}\`, then repair or delete it.`),
      missingSkill: (names: string) =>
        found(`It relies on ${names}, which it cannot load.`, 'Restore the skill, or edit the skills of the schedule.'),
      standingGrant: (tools: string) =>
        found(
          `It may use ${tools} on the granted targets, with no card.`,
          'If that is no longer meant, revoke it in `!approvals`.',
        ),
      noOperator: () =>
        found(
          'No operator is listed, so notices about the install reach nobody in chat.',
          'Add one under operators, or run `steward init`.',
        ),
      waitingCards: (count: number) =>
        found(`Cards that have waited over a day: ${count}.`, 'Decide them from `!approvals` in its channel.'),
      failedRuns: (count: number, all: number) =>
        found(
          `${count} of ${pluralize(all, 'run')} failed in the last 7 days.`,
          'Run `steward doctor`, and write `!why` in a thread that failed.',
        ),
      undelivered: (count: number) =>
        found(
          `Messages that have failed to go out for over an hour: ${count}.`,
          "Check the platform's token with `steward doctor`.",
        ),
      badSettings: (why: string) =>
        found(`What it says is not in force: ${why}`, 'Correct it. `steward doctor` checks it.'),
    },
  },
  {
    questions: {
      separation: '身份、规则、状态、历史和流程是否分开存放？',
      memory: '记忆是否有上限？',
      skills: '技能是否有进有出？',
      automation: '自动化之前是否先手动试过？',
      visibility: '团队能否看到代理做了什么？',
    },
    checked: {
      separation: (count) => `读取了 ${count} 个文件。`,
      memory: (count) => `测量了 ${count} 个文件。`,
      skills: (count) => `检查了 ${count} 个技能（含候选）。`,
      automation: (count) => `检查了 ${count} 个定时任务。`,
      visibility: (count) => `检查了最近 7 天的 ${count} 次运行。`,
    },
    answers: { yes: '是。', mostly: '基本是。', no: '否。' },
    levels: { problem: '问题', advice: '建议' },
    fix: '解决办法：',
    total: (problems, advice) => `${problems} 个问题，${advice} 条建议。`,
    weekly: (count) => `**每周报告：${count} 件事需要处理**`,
    more: (count) => `另有 ${count} 件。`,
    seeAll: '`steward audit` 会列出全部内容和建议。',
    findings: {
      unreadable: (why) => found(`无法检查：${why}`, '修复后重新运行审计。'),
      secret: (line) =>
        found(`第 ${line} 行有疑似密码或密钥的内容，会被发送给模型。`, '把它移到 .env 文件，并更换密钥。'),
      soulNamesClient: (names) =>
        found(`其中提到了 ${names}，而每个客户的提示词都包含它。`, '把这些行移到该客户的 AGENTS.md。'),
      namesAnotherClient: () => found('其中提到了另一个客户，而它会用于客户方人员可见的对话。', '删去那个名字。'),
      procedure: (line) =>
        found(`第 ${line} 行起是编号步骤，每次提示词都会带上。`, '如果这是一个流程，用 `!skills learn` 把它做成技能。'),
      state: (line) => found(`第 ${line} 行是待办事项，放在这里会过时。`, '把它移到该客户的 memory/state.md。'),
      history: (count) =>
        found(`有 ${count} 行像是按日期记的日志。`, '把它们移到该客户的 memory/archive/，仍可检索到。'),
      repeated: (ids, file) =>
        found(`条目 ${ids} 与 ${file} 重复，两处可能变得不一致。`, '用 `!memory remove ID` 逐条删除。'),
      long: (size) => found(`每次提示词都包含这 ${size} 个字符。`, '只保留规则，把参考资料移到技能或工作区。'),
      overBudget: (size, budget, left) =>
        found(
          `共 ${size} 个字符，上限为 ${budget}，有 ${left} 条不会给模型看。`,
          '精简内容，或把较旧的条目移到 archive/。',
        ),
      noThreshold: (budget) =>
        found(`memory.snapshot_chars 为 ${budget}，旧的事实几乎不会离开提示词。`, '把它调低。归档的内容仍可检索到。'),
      staleFacts: (ids) =>
        found(`条目 ${ids} 可能已过时。`, '逐条核对，再用 `!memory edit ID 内容` 或 `!memory remove ID`。'),
      unreviewed: (count) =>
        found(
          `有 ${count} 个对话回顾失败，其中的事实尚未保存。`,
          '用 `steward doctor` 检查辅助模型，用 `!usage` 查看上限。',
        ),
      brokenSkill: (why) => found(`无法加载。${why}`, '修复它。可用 `steward skills check DIR` 检查。'),
      waitingSkill: (days, command, id) =>
        found(`已等待决定 ${days} 天。`, `用 \`${command} show ${id}\` 查看，然后启用或拒绝。`),
      idleSkill: (days, command, name) =>
        found(`已有 ${days} 天未使用。`, `运行 \`${command} archive ${name}\`，或将其固定。`),
      noTrials: () => found('候选技能未经试验就会提交审批。', '把 trials.automatic 设为 true。'),
      untried: (command, id) =>
        found('它将无人值守地运行，但没有手动执行或试运行成功的记录。', `运行 \`${command} dry-run ${id}\`。`),
      approvedUntried: (command, id) =>
        found(
          '批准时卡片上有“尚未试过”的警告。',
          `运行 \`${command} dry-run ${id}\` 并查看结果。schedules.require_trial 可避免这种情况。`,
        ),
      failing: (count, command, id) =>
        found(`已连续失败 ${count} 次。`, `用 \`${command} history ${id}\` 查看原因，再修复或删除。`),
      missingSkill: (names) => found(`它依赖 ${names}，但无法加载。`, '恢复该技能，或修改定时任务的技能。'),
      standingGrant: (tools) =>
        found(`它无需审批即可对已授权的对象调用 ${tools}。`, '如果不再需要，在 `!approvals` 中撤销。'),
      noOperator: () =>
        found('没有列出管理员，整体通知在聊天中无人收到。', '在 operators 下添加，或运行 `steward init`。'),
      waitingCards: (count) => found(`有 ${count} 张卡片已等待超过一天。`, '在该客户的频道里用 `!approvals` 处理。'),
      failedRuns: (count, all) =>
        found(
          `最近 7 天的 ${all} 次运行中有 ${count} 次失败。`,
          '运行 `steward doctor`，并在失败的对话里输入 `!why`。',
        ),
      undelivered: (count) => found(`有 ${count} 条消息超过一小时仍未发出。`, '用 `steward doctor` 检查平台令牌。'),
      badSettings: (why) => found(`此文件未生效：${why}`, '改正它。可用 `steward doctor` 检查。'),
    },
  },
);
