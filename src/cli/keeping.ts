// How backups and retention join a starting bot. Their code loads only once the configuration asks for them.
import { UserError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { keepingWording } from '../base/wording/keeping.ts';
import type { Directory } from '../clients/directory.ts';
import type { KeepingChores } from '../keeping/chores.ts';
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
  let chores: KeepingChores | undefined;
  let stopped = false;
  const isWanted = ({ install, clients } = directory.settings) =>
    install.backups.every_hours || [...clients.values()].some(({ retention }) => Object.keys(retention).length);
  return {
    async tend() {
      if (!chores && !isWanted()) return;
      const { KeepingChores } = await import('../keeping/chores.ts');
      chores ??= new KeepingChores(directory, log);
      if (!stopped) await chores.tend();
    },
    stop() {
      stopped = true;
      chores?.stop();
    },
  };
}
