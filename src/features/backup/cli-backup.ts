import fs from 'node:fs';
import path from 'node:path';
import { type Invocation, printNotice } from '../../core/cli/command.ts';
import { isClientId } from '../../core/clients/home.ts';
import { systemClock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder, MB } from '../../core/util/files.ts';
import { backUp } from './backup.ts';
import { exportClient } from './export-client.ts';
import { type BackupMessages, backupMessages } from './messages.ts';
import { exitOnSignals } from './scratch.ts';
import type { Written } from './write.ts';

function printWritten(file: string, { files, bytes, notes }: Written, messages: BackupMessages): void {
  for (const note of notes) printNotice(note);
  printNotice(messages.written(file, files, Math.max(0.1, bytes / MB).toFixed(1)));
}

export async function runBackup({ home, language, operands: [file = ''] }: Invocation): Promise<undefined> {
  const messages = backupMessages[language];
  exitOnSignals();
  printWritten(file, await backUp(home, file, systemClock.now(), messages), messages);
}

export async function runExport({
  home,
  language,
  messages,
  operands: [typed = '', file = ''],
}: Invocation): Promise<undefined> {
  const folderOf = (id: string) => path.join(home, 'clients', id);
  // By folder, so that a client with a mistake in its settings can be exported too.
  const ids = listFolder(path.join(home, 'clients'))
    .map(({ name }) => name)
    .filter((name) => isClientId(name) && fs.existsSync(`${folderOf(name)}/`));
  const id = ids.includes(typed) ? typed : ids.find((one) => one.toLowerCase() === typed.toLowerCase());
  if (!id) throw new UserError(messages.unknownClient(typed, ids));
  exitOnSignals();
  printWritten(file, await exportClient({ id, folder: folderOf(id) }, file, { language }), backupMessages[language]);
  printNotice(backupMessages[language].noSecrets);
}
