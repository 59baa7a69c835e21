import type { CliCommand } from '../../core/cli/command.ts';

export const importCli: CliCommand[] = [
  {
    name: 'history import',
    usage: 'FILE --client ID [--audience team|shared] [--timezone ZONE] [--date-order dmy|mdy]',
    help: {
      en: [
        "Bring old chats into a client's history",
        'FILE is JSON Lines of {id, thread, at, speaker, text}, or - for stdin. Importing twice adds nothing.',
        'Only the team can recall them, unless --audience is shared. A time with no zone is in --timezone, or else',
        "the client's. --date-order says how to read 01/02/2024.",
      ],
      zh: [
        '把旧的聊天记录导入某个客户的历史',
        'FILE 是每行一个 {id, thread, at, speaker, text} 的 JSON Lines 文件，- 表示标准输入。重复导入不会多出记录。',
        '默认只有团队能搜到，--audience shared 则客户方也能搜到。没写时区的时间按 --timezone 或该客户的时区理解。',
        '--date-order 指定 01/02/2024 这类日期的读法。',
      ],
    },
    load: () => import('./history/cli.ts'),
  },
  {
    name: 'import',
    usage: 'KIND [SOURCE] --client ID [--dry-run] [--channels NAMES] [--owner PLATFORM:ID] [--agent ID]',
    help: {
      en: [
        'Move in from Hermes, OpenClaw, a Slack or Telegram export, or Markdown',
        'KIND is hermes, openclaw, slack, telegram or markdown. The source is never changed, and importing twice adds',
        'nothing. Skills arrive in staging, schedules paused and MCP servers off. --dry-run only reports.',
        '--channels names further chats to bring, with commas between; "all" is every public one. What was private',
        "goes to --owner alone. --agent chooses one of OpenClaw's agents.",
      ],
      zh: [
        '从 Hermes、OpenClaw、Slack 或 Telegram 的导出、Markdown 文件夹迁入',
        'KIND 是 hermes、openclaw、slack、telegram 或 markdown。不会改动来源，重复导入不会多出内容。',
        '技能进入待审核区，定时任务处于暂停状态，MCP 服务器不启用。--dry-run 只报告，不导入。',
        '--channels 指明还要导入的聊天，用逗号分隔，all 表示所有公开频道。原本私密的内容只有 --owner 可见。',
        '--agent 选择 OpenClaw 的某个 agent。',
      ],
    },
    load: () => import('./cli.ts'),
  },
];
