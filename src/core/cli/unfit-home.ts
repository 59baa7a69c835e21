import { faultMessages } from '../messages/faults.ts';
import { refuseNewerClients } from '../store/migrations.ts';
import { RESTORING_PREFIX } from '../store/restored.ts';
import { UserError } from '../util/errors.ts';
import { listFolder } from '../util/files.ts';
import { languageOf } from './language.ts';

/** Throws if a restore is unfinished or a newer release wrote the data. Call it before any database is opened. */
export function assertHomeUsable(home: string): void {
  if (listFolder(home).some(({ name }) => name.startsWith(RESTORING_PREFIX)))
    throw new UserError(faultMessages[languageOf(home)].halfRestored(home));
  refuseNewerClients(home);
}
