import type { CliCommand } from '../../core/cli/command.ts';

export const retentionCli: CliCommand[] = [
  {
    name: 'client erase',
    usage: 'ID [--yes] [--force]',
    help: {
      en: [
        'Erase a client for good, and say what remains elsewhere',
        'It asks you to type the id. Without a terminal, give --yes. --force goes on if its memory provider is down.',
      ],
      zh: [
        '永久抹除一个客户，并说明别处还留有什么',
        '需要输入客户编号确认。没有终端时请加 --yes。记忆服务不可用时，加 --force 可继续。',
      ],
    },
    load: () => import('./cli-erase.ts'),
  },
];
