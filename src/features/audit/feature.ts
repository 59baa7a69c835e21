import type { CliCommand } from '../../core/cli/command.ts';
import type { Feature } from '../../core/feature.ts';
import { HOUR, SECOND } from '../../core/util/clock.ts';
import { auditRequest } from './requests.ts';
import { repairDueTime, reportIfDue } from './weekly.ts';

const auditCommand: CliCommand = {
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
};

export const auditFeature: Feature = {
  name: 'audit',
  cli: [auditCommand],
  requests: [auditRequest],
  data: 'none',
  on: { clockWentBackForInstall: repairDueTime },
  periodic: [{ everyMs: HOUR, firstAfterMs: SECOND, run: ({ app, shutdown }) => reportIfDue(app, shutdown) }],
};
