import type { CliCommand } from '../../core/cli/command.ts';

export const auditCli: CliCommand[] = [
  {
    name: 'audit',
    usage: '[--client ID] [--json]',
    help: {
      en: [
        'Check how memory, skills and automation are kept',
        'It answers five questions with findings and fixes, and calls no model. A problem makes the exit status 1.',
      ],
      zh: ['审计记忆、技能和自动化', '回答五个问题，列出发现和解决办法，不调用模型。有问题时退出码为 1。'],
    },
    load: () => import('./cli.ts'),
  },
];
