import { type Invocation, printNotice } from '../../core/cli/command.ts';
import { languageOf } from '../../core/cli/language.ts';
import { prepareHome } from '../../core/clients/home.ts';
import { faultMessages } from '../../core/messages/faults.ts';
import { localTime, systemClock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { copyLogBeside, hasLog } from '../forget/index.ts';
import { withUnpacked } from './import-client.ts';
import { backupMessages } from './messages.ts';
import { readArchive } from './read.ts';
import { importClientRequest, repeatErasuresRequest, restoreClientRequest } from './requests.ts';
import { restore } from './restore.ts';
import { isInstallDamaged, restoreInstall, withDatabaseFrom } from './restore-database.ts';
import { exitOnSignals } from './scratch.ts';

const timeOf = (at: number): string => `${localTime(at, 'UTC')} UTC`;

export async function runRestore({
  home,
  language,
  call,
  flags,
  operands: [file = ''],
}: Invocation): Promise<undefined> {
  const messages = backupMessages[language];
  exitOnSignals();
  if ('check' in flags) {
    const { label, files } = await readArchive({ file, kind: 'home', messages });
    printNotice(messages.sound(file, timeOf(label.at), files));
    return;
  }
  const [id, force, faults] = [flags.client, 'force' in flags, faultMessages[language]];
  if (id !== undefined) {
    await withDatabaseFrom({ home, clock: systemClock, language }, { file, id, force }, async (folder, at) => {
      const oldCopy = await call(restoreClientRequest, { id, folder });
      for (const line of [faults.restored(id, timeOf(at)), messages.askAgain]) printNotice(line);
      if (oldCopy) printNotice(faults.setAside(oldCopy));
      for (const line of await call(repeatErasuresRequest, { client: id })) printNotice(line);
    });
    return;
  }
  if (force) throw new UserError(faults.forceAlone);
  if (isInstallDamaged(home)) {
    const { at, oldCopy } = await restoreInstall({ home, clock: systemClock, language }, file);
    printNotice(faults.installRestored(timeOf(at)));
    if (oldCopy) printNotice(faults.setAside(oldCopy));
    return;
  }
  const { at } = await restore(home, file, systemClock, messages);
  const homeMessages = backupMessages[languageOf(home)];
  printNotice(homeMessages.restored(home, timeOf(at)));
  printNotice(homeMessages.askAgain);
  copyLogBeside(file, home);
  if (!hasLog(home)) return;
  for (const line of await call(repeatErasuresRequest, { backedUpAt: at })) printNotice(line);
}

export async function runImport({ home, language, call, operands: [file = ''] }: Invocation): Promise<undefined> {
  const messages = backupMessages[language];
  exitOnSignals();
  await readArchive({ file, kind: 'client', messages });
  prepareHome(home);
  await withUnpacked({ home, clock: systemClock, language }, file, async (unpacked) => {
    const problems = await call(importClientRequest, unpacked);
    const repeated = await call(repeatErasuresRequest, { client: unpacked.id });
    const { imported, noSecrets, askAgain } = messages;
    for (const line of [imported(unpacked.id), ...problems, ...repeated, noSecrets, askAgain]) printNotice(line);
  });
}
