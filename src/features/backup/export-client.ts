// Writes one client to an archive, and unpacks such an archive.
import fs from 'node:fs';
import path from 'node:path';
import type { Language } from '../../core/messages/language.ts';
import { COPIES_FOLDER } from '../../core/store/migrations.ts';
import { type Clock, systemClock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { syncFolder } from '../../core/util/files.ts';
import { newLabel } from './format.ts';
import { SECRETS } from './layout.ts';
import { backupMessages } from './messages.ts';
import { readArchive } from './read.ts';
import { withScratch } from './scratch.ts';
import { type Written, writeArchive } from './write.ts';

/** Changes that a running client makes meanwhile may be missing. To move a client, stop it first. */
export function exportClient(
  client: { id: string; folder: string; clock?: Clock },
  file: string,
  { secrets, copies, language = 'en' }: { secrets?: boolean; copies?: boolean; language?: Language } = {},
): Promise<Written> {
  const label = newLabel((client.clock ?? systemClock).now(), client.id);
  const [without, also] = [secrets ? [] : SECRETS, copies ? COPIES_FOLDER : undefined];
  const source = { kind: 'client', folder: client.folder, label, without, also } as const;
  return writeArchive(source, file, backupMessages[language]);
}

/** `folder` must not exist, and is created atomically once the archive is verified. `at` is when the export began. */
export async function unpackClient(
  file: string,
  folder: string,
  language: Language = 'en',
): Promise<{ id: string; at: number }> {
  const messages = backupMessages[language];
  const refuseExisting = () => {
    if (fs.lstatSync(folder, { throwIfNoEntry: false })) throw new UserError(messages.exists(folder));
  };
  refuseExisting();
  return withScratch(path.dirname(folder), async (into) => {
    const { label } = await readArchive({ file, kind: 'client', messages, into });
    refuseExisting();
    fs.renameSync(into, folder);
    syncFolder(path.dirname(folder));
    return { id: label.client ?? '', at: label.at };
  });
}
