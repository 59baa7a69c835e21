import type { CliCommand } from '../../core/cli/command.ts';

export const pairingCli: CliCommand[] = [
  {
    name: 'pair',
    usage: '[CODE] [--role ROLE] [--client ID]',
    help: {
      en: [
        'Let in someone who got a pairing code, or list who waits',
        'ROLE is operator, member, approver or guest. All but operator need --client; --client alone means member.',
      ],
      zh: [
        '批准持有配对码的人，或列出正在等待的人',
        'ROLE 可以是 operator、member、approver 或 guest。除 operator 外都需要 --client；只给 --client 即为 member。',
      ],
    },
    load: () => import('./cli.ts'),
  },
];
