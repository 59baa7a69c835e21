// How backups and retention join a starting bot.
import { UserError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { keepingWording } from '../base/wording/keeping.ts';
import type { Directory } from '../clients/directory.ts';
import { KeepingChores } from '../keeping/chores.ts';
import { listFolder } from '../store/files.ts';
import { refuseNewerClients } from '../store/migrations.ts';
import { RESTORING_PREFIX } from '../store/restored.ts';
import { languageOf } from './language.ts';

/** Before any database is opened. */
export function refuseUnfitHome(home: string): void {
  if (listFolder(home).some(({ name }) => name.startsWith(RESTORING_PREFIX)))
    throw new UserError(keepingWording[languageOf(home)].halfRestored(home));
  refuseNewerClients(home);
}

export function keeping(directory: Directory, log: Log): { tend(): Promise<void>; stop(): void } {
  const chores = new KeepingChores(directory, log);
  return { tend: () => chores.tend(), stop: () => chores.stop() };
}
