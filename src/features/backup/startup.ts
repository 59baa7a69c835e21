// How backups and retention join a starting bot.

import { languageOf } from '../../core/cli/language.ts';
import type { ClientRegistry } from '../../core/clients/registry.ts';
import { refuseNewerClients } from '../../core/store/migrations.ts';
import { RESTORING_PREFIX } from '../../core/store/restored.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder } from '../../core/util/files.ts';
import type { Log } from '../../core/util/log.ts';
import { BackupJobs } from './jobs.ts';
import { backupMessages } from './messages.ts';

/** Before any database is opened. */
export function refuseUnfitHome(home: string): void {
  if (listFolder(home).some(({ name }) => name.startsWith(RESTORING_PREFIX)))
    throw new UserError(backupMessages[languageOf(home)].halfRestored(home));
  refuseNewerClients(home);
}

export function keeping(registry: ClientRegistry, log: Log): { tend(): Promise<void>; stop(): void } {
  const chores = new BackupJobs(registry, log);
  return { tend: () => chores.tend(), stop: () => chores.stop() };
}
