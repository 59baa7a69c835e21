import { runChatCommand } from '../../core/cli/chat-command.ts';
import type { CliCommand } from '../../core/cli/command.ts';
import { schedulesRequest } from './requests.ts';

export const schedulesCli: CliCommand[] = [
  {
    name: 'schedules',
    usage: '[WORDS…] --client ID',
    mirrorsChat: true,
    help: {
      en: [
        "List and manage a client's schedules",
        'WORDS are show, history, pause, resume, run, dry-run, stop or delete and an id, or edit ID FIELD VALUE.',
        "secret ID prints a webhook's URL and secret.",
      ],
      zh: [
        '列出和管理客户的定时任务',
        'WORDS 可以是 show、history、pause、resume、run、dry-run、stop、delete 加编号，或 edit 编号 字段 新值。',
        'secret 编号 会显示 Webhook 的地址和密钥。',
      ],
    },
    load: async () => ({ run: (invocation) => runChatCommand(invocation, schedulesRequest) }),
  },
  {
    name: 'schedules next',
    usage: 'CRON… [--timezone ZONE] [--from ISO] [--count N]',
    help: {
      en: [
        'Print the next firings of a cron expression',
        'One UTC time a line: three, from now, in UTC, unless the flags say otherwise.',
      ],
      zh: ['列出 cron 表达式接下来的触发时间', '每行一个 UTC 时间；默认从现在起、按 UTC 列出三个。'],
    },
    load: () => import('./cli-next.ts'),
  },
];
