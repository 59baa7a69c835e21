import { languageOf } from '../../core/cli/language.ts';
import { refuseNewerClients } from '../../core/store/migrations.ts';
import { RESTORING_PREFIX } from '../../core/store/restored.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder } from '../../core/util/files.ts';
import { backupMessages } from './messages.ts';

/** Before any database is opened. */
export function refuseUnfitHome(home: string): void {
  if (listFolder(home).some(({ name }) => name.startsWith(RESTORING_PREFIX)))
    throw new UserError(backupMessages[languageOf(home)].halfRestored(home));
  refuseNewerClients(home);
}
