import fs from 'node:fs';
import path from 'node:path';
import { type Invocation, tell } from '../../../core/cli/command.ts';
import { isClientId } from '../../../core/clients/home.ts';
import { UserError } from '../../../core/util/errors.ts';
import { listFolder } from '../../../core/util/files.ts';
import { exportClient } from '../export-client.ts';
import { backupMessages } from '../messages.ts';
import { exitOnSignals } from '../scratch.ts';
import { tellWritten } from './backup.ts';

export async function run({ home, language, say, operands: [typed = '', file = ''] }: Invocation): Promise<undefined> {
  const folderOf = (id: string) => path.join(home, 'clients', id);
  // By folder, so that a client with a mistake in its settings can be exported too.
  const ids = listFolder(path.join(home, 'clients'))
    .map(({ name }) => name)
    .filter((name) => isClientId(name) && fs.existsSync(`${folderOf(name)}/`));
  const id = ids.includes(typed) ? typed : ids.find((one) => one.toLowerCase() === typed.toLowerCase());
  if (!id) throw new UserError(say.unknownClient(typed, ids));
  exitOnSignals();
  tellWritten(file, await exportClient({ id, folder: folderOf(id) }, file, { language }), backupMessages[language]);
  tell(backupMessages[language].noSecrets);
}
