import type { Feature } from '../../core/feature.ts';
import { SECOND } from '../../core/util/clock.ts';
import { BackupJobs } from './jobs.ts';

export function backupFeature(): Feature {
  let jobs: BackupJobs | undefined;
  return {
    name: 'backup',
    data: 'none',
    start({ app, log, closing }) {
      jobs = new BackupJobs(app, log);
      closing.addEventListener('abort', () => jobs?.stop());
    },
    periodic: [{ everyMs: 30 * SECOND, firstAfterMs: 10 * SECOND, run: () => jobs?.tend() }],
  };
}
