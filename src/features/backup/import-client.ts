// `steward client import`: the CLI unpacks the client beside the others, and the process that owns the home attaches
// it.

import path from 'node:path';
import type { AdminApp } from '../../core/clients/app.ts';
import { isClientId } from '../../core/clients/home.ts';
import { describeProblem } from '../../core/config/settings.ts';
import type { Language } from '../../core/messages/language.ts';
import type { Clock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder } from '../../core/util/files.ts';
import { unpackClient } from './export-client.ts';
import { markClientUnconfirmed } from './mark-unconfirmed.ts';
import { backupMessages } from './messages.ts';
import { isRegularFile, withScratch } from './scratch.ts';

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
    // The original client may have done more work since the export.
    if (isRegularFile(path.join(folder, 'client.db'))) markClientUnconfirmed(folder, at, clock);
    return use({ id, folder });
  });
}

/** Returns the problems that its settings have here, such as a channel that another client has. */
export function importClient(app: AdminApp, { id, folder }: Unpacked): string[] {
  if (!isClientId(id)) throw new Error(`${id} is no client's id`);
  const clients = path.join(app.home, 'clients');
  const taken = listFolder(clients).find(({ name }) => name.toLowerCase() === id.toLowerCase());
  if (taken) throw new UserError(backupMessages[app.settings.install.language].exists(path.join(clients, taken.name)));
  app.attachClient(id, folder);
  return app.source
    .problems()
    .filter(({ file }) => file.startsWith(`clients/${id}/`))
    .map(describeProblem);
}
