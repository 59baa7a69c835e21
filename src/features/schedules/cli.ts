import { chatInput, runChatCommand } from '../../core/cli/chat-command.ts';
import { type CliCommand, type Invocation, print } from '../../core/cli/command.ts';
import { defineRequest, requireClient, TERMINAL_OPERATOR } from '../../core/cli/request.ts';
import { systemClock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { TERMINAL } from '../../core/util/ids.ts';
import { parseZonedTime } from '../../core/util/zoned-time.ts';
import { checkZone, nextFirings } from './timing.ts';

export const schedulesRequest = defineRequest({
  name: 'schedules',
  input: chatInput,
  async run({ app, contextFor }, { client = '', args }) {
    const { runSchedules } = await import('./command.ts');
    const scope = { audience: `private:${TERMINAL}`, clientFacing: false } as const;
    return runSchedules({ ...contextFor(requireClient(app, client)), by: TERMINAL_OPERATOR, scope }, args);
  },
});

const MAX_COUNT = 10_000;

async function printNextFirings({ operands, flags }: Invocation): Promise<undefined> {
  const zone = checkZone(flags.timezone ?? 'UTC');
  const count = Number(flags.count ?? 3);
  if (!Number.isInteger(count) || count < 1 || count > MAX_COUNT)
    throw new UserError(`--count is "${flags.count}". Give a whole number from 1 to ${MAX_COUNT}.`);
  const from = flags.from ? parseZonedTime(flags.from, zone) : systemClock.now();
  for (const at of nextFirings({ cron: operands.join(' ') }, zone, from, count)) print(new Date(at).toISOString());
}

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
    load: async () => ({ run: printNextFirings }),
  },
];
