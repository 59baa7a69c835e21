import type { Feature } from '../../core/feature.ts';
import { HOUR, SECOND } from '../../core/util/clock.ts';
import { auditCli } from './cli-commands.ts';
import { auditRequest } from './requests.ts';
import { reportIfDue } from './weekly.ts';

export const auditFeature: Feature = {
  name: 'audit',
  cli: auditCli,
  requests: [auditRequest],
  data: 'none',
  periodic: [{ everyMs: HOUR, firstAfterMs: SECOND, run: ({ app, closing }) => reportIfDue(app, closing) }],
};
