import type { Feature } from '../../core/feature.ts';
import { SECOND } from '../../core/util/clock.ts';
import { backupCli } from './cli-commands.ts';
import { BackupJobs } from './jobs.ts';
import { importClientRequest, repeatErasuresRequest, restoreClientRequest } from './requests.ts';

export function backupFeature(): Feature {
  let jobs: BackupJobs | undefined;
  return {
    name: 'backup',
    cli: backupCli,
    requests: [importClientRequest, restoreClientRequest, repeatErasuresRequest],
    data: 'none',
    start({ app, log, shutdown }) {
      jobs = new BackupJobs(app, log, shutdown);
    },
    periodic: [{ everyMs: 30 * SECOND, firstAfterMs: 10 * SECOND, run: () => jobs?.runIfDue() }],
  };
}
