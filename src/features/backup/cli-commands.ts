import type { CliCommand } from '../../core/cli/command.ts';

export const backupCli: CliCommand[] = [
  {
    name: 'backup',
    usage: 'FILE',
    help: {
      en: [
        'Write the whole home to one archive',
        'The bot may be running. The archive holds your secrets, so only you can read it.',
      ],
      zh: ['把整个主目录写入一个归档文件', '机器人可以保持运行。归档中含有密钥，因此只有你能读取。'],
    },
    load: async () => ({ run: (await import('./cli-backup.ts')).runBackup }),
  },
  {
    name: 'restore',
    usage: 'FILE [--check] [--client ID] [--force]',
    help: {
      en: [
        'Restore a backup into an empty home',
        "It verifies the whole archive first. --check only verifies, and needs no empty home. --client replaces only that client's damaged database, while the bot runs; --force also a sound one.",
      ],
      zh: [
        '把备份恢复到空的主目录',
        '会先校验整个归档。--check 只做校验，不要求主目录为空。--client 只替换该客户已损坏的数据库，机器人可以保持运行；加 --force 则未损坏也替换。',
      ],
    },
    load: async () => ({ run: (await import('./cli-restore.ts')).runRestore }),
  },
  {
    name: 'client export',
    usage: 'ID FILE',
    help: {
      en: ['Write one client to an archive', 'Its .env, mcp and browser folders are left out.'],
      zh: ['把一个客户写入归档文件', '不含它的 .env、mcp 和 browser 文件夹。'],
    },
    load: async () => ({ run: (await import('./cli-backup.ts')).runExport }),
  },
  {
    name: 'client import',
    usage: 'FILE',
    help: {
      en: ['Add a client from an export', 'It verifies the archive first, and never replaces a client.'],
      zh: ['从导出文件添加客户', '会先校验归档，且绝不覆盖已有客户。'],
    },
    load: async () => ({ run: (await import('./cli-restore.ts')).runImport }),
  },
];
