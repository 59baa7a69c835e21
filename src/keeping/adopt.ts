// An import has two halves: any process unpacks the client beside the others, and the home's owner takes it on.
import fs from 'node:fs';
import path from 'node:path';
import type { Clock } from '../base/clock.ts';
import { UserError } from '../base/errors.ts';
import { keepingWording } from '../base/wording/keeping.ts';
import type { Language } from '../base/wording/language.ts';
import type { Directory } from '../clients/directory.ts';
import { describeProblem } from '../clients/settings.ts';
import { listFolder, syncFolder } from '../store/files.ts';
import { doubtClient } from './doubt.ts';
import { isClientId } from './format.ts';
import { unpackClient } from './pack.ts';
import { withScratch } from './scratch.ts';

export interface Unpacked {
  id: string;
  folder: string;
}

export function withUnpacked<T>(
  { home, clock, language }: { home: string; clock: Clock; language: Language },
  file: string,
  use: (unpacked: Unpacked) => Promise<T>,
): Promise<T> {
  return withScratch(path.join(home, 'clients'), async (scratch) => {
    const folder = path.join(scratch, 'client');
    const { id, at } = await unpackClient(file, folder, language);
    // The original may have gone on working since.
    if (fs.lstatSync(path.join(folder, 'client.db'), { throwIfNoEntry: false })?.isFile())
      doubtClient(folder, at, clock);
    return use({ id, folder });
  });
}

/** Returns what is wrong with its settings here, such as a channel that another client has. */
export function adoptClient(directory: Directory, { id, folder }: Unpacked): string[] {
  if (!isClientId(id)) throw new Error(`${id} is no client's id`);
  const clients = path.join(directory.home, 'clients');
  const taken = listFolder(clients).find(({ name }) => name.toLowerCase() === id.toLowerCase());
  if (taken)
    throw new UserError(keepingWording[directory.settings.install.language].exists(path.join(clients, taken.name)));
  directory.release(id);
  directory.due.set(id, 0);
  fs.renameSync(folder, path.join(clients, id));
  syncFolder(clients);
  directory.reload();
  directory.onCommit(id);
  return directory.source
    .problems()
    .filter(({ file }) => file.startsWith(`clients/${id}/`))
    .map(describeProblem);
}
